#include "engine/body/shape_fit.hpp"

#include <opencv2/core.hpp>

#include "engine/body/keyframe_equations.hpp"
#include "engine/body/segments.hpp"
#include "marey/parallel.hpp"

namespace marey::body {

Keyframe::Keyframe(const BodyState& pose, const GreySet::ConstView& silhouettes,
                   const multiview::CameraSetup& setup)
    : state(pose), views(aimed_outlines(silhouettes, setup, pose)) {}

KnownMeasures measures_of(const Body& body, const BodyState& shape) {
  KnownMeasures known;
  for (int i = 0; i < std::ssize(body.measures); ++i) known[i] = shape.values[pose_slots + i];
  return known;
}

void copy_shape(const BodyState& from, BodyState& to) {
  std::copy_n(from.values + pose_slots, shape_slots, to.values + pose_slots);
}

void fit_shape(const Body& body, std::span<Keyframe> keyframes, const KnownMeasures& known, int iterations) {
  const cv::Range pose(0, pose_slots);
  const cv::Range shape(pose_slots, value_slots);
  const int count = static_cast<int>(keyframes.size());
  BodyState fitted = keyframes.front().state;
  for (Keyframe& keyframe : keyframes) copy_shape(fitted, keyframe.state);

  const double frame_weight = keyframe_weight(keyframes.size());

  for (int iteration = 0; iteration < iterations; ++iteration) {
    // Eliminate each pose by its Schur complement. Its step is column 0 of its response, less the other
    // columns times the shape's step.
    std::vector<cv::Mat> responses(count);
    std::vector<cv::Mat> reduced(count);
    const auto with_rhs_first = [&](const NormalEquations& equations) {
      cv::Mat joined;
      cv::hconcat(cv::Mat(equations.rhs), cv::Mat(equations.matrix).colRange(shape), joined);
      return joined;
    };
    parallel_for(count, 1, [&](int begin, int end) {
      for (int i = begin; i < end; ++i) {
        NormalEquations equations = data_equations(body, keyframes[i], known.size() == body.measures.size());
        add_pose_priors(body, keyframes[i].state, equations);
        const cv::Mat matrix(equations.matrix);
        const cv::Mat joined = with_rhs_first(equations);
        cv::solve(matrix(pose, pose), joined.rowRange(pose), responses[i], cv::DECOMP_CHOLESKY);
        reduced[i] = joined.rowRange(shape) - matrix(shape, pose) * responses[i];
      }
    });
    cv::Mat system = with_rhs_first(proportion_equations(body, fitted, known)).rowRange(shape);
    for (const cv::Mat& part : reduced) system += frame_weight * part;
    cv::Mat step;
    if (!cv::solve(system.colRange(1, system.cols), system.col(0), step, cv::DECOMP_CHOLESKY)) return;

    // No measure may leave the range that people have.
    float* measures = fitted.values + pose_slots;
    measures[0] = std::clamp(measures[0] + static_cast<float>(step.at<double>(0)), 0.5F, 2.6F);
    for (int i = 1; i < std::ssize(body.measures); ++i) {
      const auto& [name, mean, deviation] = body.measures[i];
      measures[i] = std::clamp(measures[i] + static_cast<float>(step.at<double>(i)),
                               (mean - 4 * deviation) * measures[0], (mean + 5 * deviation) * measures[0]);
    }
    for (const auto& [measure, metres] : known) measures[measure] = metres;
    for (int i = 0; i < count; ++i) {
      const cv::Mat pose_step = responses[i].col(0) - responses[i].colRange(1, system.cols) * step;
      BodyState& state = keyframes[i].state;
      copy_shape(fitted, state);
      for (int dof = 0; dof < body.model.dof_count; ++dof) {
        const Dof& d = body.model.dofs[dof];
        state.values[dof] =
            std::clamp(state.values[dof] + static_cast<float>(pose_step.at<double>(dof)), d.least, d.most);
      }
    }
  }
}

MarkerShifts fit_marker_shifts(const Body& body, std::span<const Keyframe> keyframes) {
  const float stature = keyframes.front().state.values[stature_value];
  const Markers markers = markers_of(body, keyframes.front().state);
  MarkerShifts shifts{};
  for (int i = 0; i < marker_count; ++i) {
    // Weighted least squares in the joint's frame, with a prior that keeps the marker where it usually is.
    const float deviation = (i < keypoints::limb_keypoints ? 0.012F : 0.02F) * stature;
    cv::Matx33d matrix = cv::Matx33d::eye() * (1 / (deviation * deviation));
    Vec3 sum{};
    for (const Keyframe& keyframe : keyframes) {
      const Rigid frame = segment_frames(body, keyframe.state)[markers[i].joint];
      const Vec3 point = moved_by(frame, offset_of(markers[i]));
      for (const people::Rays& rays : keyframe.rays) {
        const Vec3 offset = rays[i].offset_to(point), along = rotated(inverse(frame.turn), rays[i].direction);
        const double weight = ray_weight(rays[i], 0, offset, stature) / std::sqrt(keyframes.size());
        const cv::Vec3d direction(along.x, along.y, along.z);
        matrix += (cv::Matx33d::eye() - direction * direction.t()) * weight;
        sum += static_cast<float>(-weight) * rotated(inverse(frame.turn), offset);
      }
    }
    const cv::Vec3f shift = matrix.solve(cv::Vec3d(sum.x, sum.y, sum.z), cv::DECOMP_LU);
    shifts[i] = {shift[0], shift[1], shift[2]};
  }
  return shifts;
}

bool limit_hand_reach(const Body& body, BodyState& state, KnownMeasures& known) {
  const auto reach = std::ranges::find(body.measures, "reach", &Measure::name);
  const int index = static_cast<int>(reach - body.measures.begin());
  const float stature = state.values[stature_value];
  float& length = state.values[pose_slots + index];
  if (known.contains(index) || length < (reach->mean + 3 * reach->deviation) * stature) return false;
  known[index] = length = reach->mean * stature;
  return true;
}

BodyState fit_to_joints(const Body& body, const Joints& joints, const KnownMeasures& known) {
  const auto at = [&](int joint) { return joints.at(joint); };
  const Vec3 pelvis = 0.5F * (at(left_leg) + at(right_leg));
  const Vec3 spine = 0.5F * (at(left_arm) + at(right_arm)) - pelvis;
  Keyframe keyframe(body.standing(std::clamp(length(spine) / 0.285F, 0.6F, 2.4F), known));
  place_root(keyframe.state, pelvis, normalised(spine), cross(at(left_leg) - at(right_leg), spine));

  // Move the targets in stages from the standing pose, so that each solve starts near its solution.
  constexpr int stages = 12;
  const Joints standing = body.joints(keyframe.state);
  keyframe.joints.emplace();
  for (int stage = 1; stage <= stages; ++stage) {
    for (std::size_t i = 0; i < joints.size(); ++i) {
      const Vec3 from = standing[i];
      (*keyframe.joints)[i] = from + static_cast<float>(stage) / stages * (joints[i] - from);
    }
    fit_shape(body, {&keyframe, 1}, known, stage < stages ? 2 : 12);
  }
  return keyframe.state;
}

}  // namespace marey::body
