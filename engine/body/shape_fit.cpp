#include "engine/body/shape_fit.hpp"

#include <opencv2/core.hpp>

#include "engine/body/segments.hpp"
#include "marey/parallel.hpp"

namespace marey::body {
namespace {

using Matrix = cv::Matx<double, value_slots, value_slots>;
using Vector = cv::Matx<double, value_slots, 1>;

constexpr float epsilon = 2e-3F;

struct NormalEquations {
  Matrix matrix;
  Vector rhs;

  /// Adds weight * (residual + sum of slope * step)^2, over the values with a slope.
  void add(std::span<const std::pair<int, double>> derivatives, double residual, double weight) {
    for (const auto& [row, derivative] : derivatives) {
      rhs(row) -= weight * derivative * residual;
      for (const auto& [column, other] : derivatives) matrix(row, column) += weight * derivative * other;
    }
  }
  void add_prior(int value, double residual, double weight) {
    add(std::array{std::pair{value, 1.0}}, residual, weight);
  }
};

void add_outlines(const Body& body, const Keyframe& keyframe, std::span<const BodyState> perturbed,
                  NormalEquations& equations) {
  const auto spheres = spheres_of(body.model, keyframe.state);
  std::vector<std::vector<math::Sphere>> perturbed_spheres;
  for (const BodyState& state : perturbed) perturbed_spheres.push_back(spheres_of(body.model, state));

  constexpr double far = 8 * 8 * 8 * 8;
  std::vector<std::pair<int, double>> derivatives;
  for (const AimedOutline& view : keyframe.views) {
    // Only a few values move each part.
    const auto parts = project_parts(body.model, spheres, view.aim);
    std::vector<std::vector<std::pair<int, ProjectedPart>>> moved(parts.size());
    for (int value = 0; value < std::ssize(perturbed); ++value) {
      const auto others = project_parts(body.model, perturbed_spheres[value], view.aim);
      for (std::size_t part = 0; part < parts.size(); ++part) {
        if (others[part] != parts[part]) moved[part].emplace_back(value, others[part]);
      }
    }

    // Weights make the loss grow like the distance itself, which is the area between the outlines, and
    // then level off for points that belong to something else.
    for (const Vec2& point : view.points) {
      const NearestOutlinePoint nearest(point, parts);
      const double d2 = nearest.distance * nearest.distance;
      if (d2 > 400) continue;
      const float reach = nearest.reach(parts[nearest.part]);
      derivatives.clear();
      for (const auto& [value, part] : moved[nearest.part])
        derivatives.emplace_back(value, (reach - nearest.reach(part)) / epsilon);
      equations.add(derivatives, nearest.distance,
                    keyframe.outline_weight * 4.0 / static_cast<double>(keyframe.views.size()) /
                        std::sqrt(1 + d2) / (1 + d2 * d2 / far));
    }
  }
}

void add_joints(const Body& body, const Keyframe& keyframe, std::span<const BodyState> perturbed,
                NormalEquations& equations) {
  constexpr double weight = 1 / (0.002 * 0.002);
  const Joints joints = body.joints(keyframe.state);
  std::vector<Joints> moved;
  for (const BodyState& state : perturbed) moved.push_back(body.joints(state));
  for (std::size_t i = 0; i < 3 * joints.size(); ++i) {
    const auto of = [i](const Joints& some) { return some[i / 3][i % 3]; };
    if (std::isnan(of(*keyframe.joints))) continue;
    std::vector<std::pair<int, double>> derivatives;
    for (int value = 0; value < std::ssize(moved); ++value) {
      if (const float step = of(moved[value]) - of(joints); step != 0)
        derivatives.emplace_back(value, step / epsilon);
    }
    equations.add(derivatives, of(joints) - of(*keyframe.joints), weight);
  }
}

/// Falls for a ray that misses by more than is usual.
double weight_of(const people::Ray& ray, int marker, Vec3 offset, float stature) {
  const double spread = marker_spread * stature;
  return ray.confidence * marker_weight(marker) / (spread * spread + dot(offset, offset));
}

void add_keypoints(const Body& body, const Keyframe& keyframe, std::span<const BodyState> perturbed,
                   NormalEquations& equations) {
  const auto points_of = [&](const BodyState& state) {
    return marker_points(body, markers_of(body, state), state);
  };
  const MarkerPoints points = points_of(keyframe.state);
  std::vector<MarkerPoints> moved;
  std::ranges::transform(perturbed, std::back_inserter(moved), points_of);

  // Against the outlines, of which a frame has some 1500 points.
  constexpr double all_views_weight = 36;
  const double share = keyframe.keypoint_weight * all_views_weight /
                       static_cast<double>(std::max<std::size_t>(keyframe.rays.size(), 2));
  std::vector<std::pair<int, double>> derivatives;
  for (int marker = 0; marker < marker_count; ++marker) {
    for (const people::Rays& rays : keyframe.rays) {
      const people::Ray& ray = rays[marker];
      const Vec3 offset = ray.offset_to(points[marker]);
      const double weight = share * weight_of(ray, marker, offset, keyframe.state.values[stature_value]);
      for (int axis = 0; axis < 3 && ray.confidence > 0; ++axis) {
        derivatives.clear();
        for (int value = 0; value < std::ssize(moved); ++value) {
          const Vec3 step = moved[value][marker] - points[marker];
          if (step != Vec3{})
            derivatives.emplace_back(value,
                                     (step - dot(step, ray.direction) * ray.direction)[axis] / epsilon);
        }
        equations.add(derivatives, offset[axis], weight);
      }
    }
  }
}

NormalEquations keyframe_equations(const Body& body, const Keyframe& keyframe, bool is_shape_known) {
  std::vector<BodyState> perturbed(pose_slots + (is_shape_known ? 0 : body.measures.size()), keyframe.state);
  for (std::size_t value = 0; value < perturbed.size(); ++value) perturbed[value].values[value] += epsilon;
  NormalEquations equations;
  if (!keyframe.views.empty()) add_outlines(body, keyframe, perturbed, equations);
  if (!keyframe.rays.empty()) add_keypoints(body, keyframe, perturbed, equations);
  if (keyframe.joints) add_joints(body, keyframe, perturbed, equations);

  // A prior pulls joints towards neutral, and damping keeps unobserved values in place.
  for (int dof = 0; dof < pose_slots; ++dof) {
    const bool exists = dof < body.model.dof_count;
    const Dof& d = body.model.dofs[dof];
    if (exists) equations.add_prior(dof, keyframe.state.values[dof] - d.neutral, 400 * d.stiffness);
    equations.add_prior(dof, 0, exists ? 0.5 / (d.spread * d.spread) : 1);
  }
  return equations;
}

/// A prior on human proportions. It decides what outlines cannot, such as where a joint lies inside a limb.
NormalEquations proportion_equations(const Body& body, const BodyState& state, const KnownMeasures& known) {
  NormalEquations equations;
  const double stature = state.values[stature_value];
  for (int i = 0; i < shape_slots; ++i) {
    equations.add_prior(pose_slots + i, 0, known.contains(i) ? 1e14 : 1e3);
    if (i == 0 || i >= std::ssize(body.measures)) continue;
    const Measure& measure = body.measures[i];
    equations.add(
        std::array<std::pair<int, double>, 2>{{{pose_slots + i, 1}, {stature_value, -measure.mean}}},
        state.values[pose_slots + i] - measure.mean * stature, std::pow(measure.deviation * stature, -2));
  }
  return equations;
}

}  // namespace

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

  // The body's misfit repeats from frame to frame, so many frames are worth only a few independent ones.
  const double frame_weight = 0.25 / std::sqrt(count);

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
        const NormalEquations equations =
            keyframe_equations(body, keyframes[i], known.size() == body.measures.size());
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
        const double weight = weight_of(rays[i], 0, offset, stature) / std::sqrt(keyframes.size());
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
