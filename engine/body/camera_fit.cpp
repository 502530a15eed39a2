#include "engine/body/camera_fit.hpp"

#include "engine/body/keyframe_equations.hpp"
#include "engine/body/segments.hpp"
#include "marey/parallel.hpp"

namespace marey::body {
namespace {

/// Keypoints shift with the side that they are seen from, so they count for less than in a capture.
constexpr float camera_keypoint_weight = 0.25F;
constexpr int camera_rounds = 6;

/// A shift and then a turn, around the middle of the keyframes.
constexpr int camera_unknowns = 6;

cv::Vec3d as_vec(Vec3 v) { return {v.x, v.y, v.z}; }

Vec3 as_vec3(const cv::Vec3f& v) { return {v[0], v[1], v[2]}; }

/// So that the root's own turn is 0, and its values turn about the pelvis's axes.
void fold_root_turn(BodyState& state) {
  const Quaternion root = root_orientation(state);
  place_root(state, root_position_of(state), rotated(root, {0, 0, 1}), rotated(root, {1, 0, 0}));
}

/// Moving the world before one camera looks, in that view, like moving the body's root. This gives the root's
/// step for each unknown of the camera.
cv::Mat root_from_camera(const BodyState& state, Vec3 middle) {
  cv::Mat_<double> steps = cv::Mat::eye(root_dofs, camera_unknowns, CV_64F);
  for (int axis = 0; axis < 3; ++axis) {
    Vec3 turn{};
    turn[axis] = 1;
    const Vec3 shift = cross(turn, root_position_of(state) - middle);
    const Vec3 own_turn = rotated(inverse(math::shared_quaternion(state.root)), turn);
    for (int i = 0; i < 3; ++i) {
      steps(root_position + i, 3 + axis) = shift[i];
      steps(root_turn + i, 3 + axis) = own_turn[i];
    }
  }
  return steps;
}

/// The equations of the shape and then the cameras, with the keyframe's pose eliminated. Their right-hand
/// side is the last column.
cv::Mat reduced_equations(const Body& body, const Keyframe& keyframe, const people::Track& track,
                          Vec3 middle) {
  const int cameras = static_cast<int>(keyframe.views.size()), size = value_slots + camera_unknowns * cameras;
  const cv::Range values(0, value_slots), root(0, root_dofs), right(size, size + 1);
  cv::Mat system = cv::Mat::zeros(size, size + 1, CV_64F);
  const auto add_to_body = [&](const NormalEquations& equations) {
    system(values, values) += cv::Mat(equations.matrix);
    system(values, right) += cv::Mat(equations.rhs);
  };
  NormalEquations priors;
  add_pose_priors(body, keyframe.state, priors);
  add_to_body(priors);

  const cv::Mat steps = root_from_camera(keyframe.state, middle);
  for (std::size_t i = 0; i < track.sightings.size(); ++i) {
    const int view = track.sightings[i].view;
    Keyframe one(keyframe.state);
    one.views = {keyframe.views[view]};
    one.rays = {keyframe.rays[i]};
    one.outline_weight = keyframe.outline_weight / static_cast<float>(cameras);
    one.keypoint_weight =
        2 * keyframe.keypoint_weight / static_cast<float>(std::max<std::size_t>(keyframe.rays.size(), 2));
    const NormalEquations equations = data_equations(body, one, false);
    add_to_body(equations);

    const cv::Range own(value_slots + camera_unknowns * view, value_slots + camera_unknowns * (view + 1));
    const cv::Mat across = steps.t() * cv::Mat(equations.matrix).rowRange(root);
    system(own, values) += across;
    system(values, own) += across.t();
    system(own, own) += across.colRange(root) * steps;
    system(own, right) += steps.t() * cv::Mat(equations.rhs).rowRange(root);
  }
  const cv::Range pose(0, pose_slots), rest(pose_slots, size), rest_and_right(pose_slots, size + 1);
  cv::Mat response;
  cv::solve(system(pose, pose), system(pose, rest_and_right), response, cv::DECOMP_CHOLESKY);
  return system(rest, rest_and_right) - system(rest, pose) * response;
}

/// For each camera. The first stays where it is.
std::vector<cv::Affine3d> camera_steps(const Body& body, std::span<Keyframe> keyframes,
                                       std::span<const ShapeSample> samples, const KnownMeasures& known) {
  Vec3 middle{};
  for (Keyframe& keyframe : keyframes) {
    fold_root_turn(keyframe.state);
    middle += 1 / static_cast<float>(keyframes.size()) * root_position_of(keyframe.state);
  }
  std::vector<cv::Mat> parts(keyframes.size());
  parallel_for(static_cast<int>(parts.size()), 1, [&](int begin, int end) {
    for (int i = begin; i < end; ++i)
      parts[i] = reduced_equations(body, keyframes[i], samples[i].track, middle);
  });
  cv::Mat system = cv::Mat::zeros(parts.front().size(), CV_64F);
  for (const cv::Mat& part : parts) system += keyframe_weight(parts.size()) * part;
  const int size = system.rows;
  const NormalEquations proportions = proportion_equations(body, keyframes.front().state, known);
  const cv::Range shape(pose_slots, value_slots);
  system({0, shape_slots}, {0, shape_slots}) += cv::Mat(proportions.matrix)(shape, shape);
  system({0, shape_slots}, {size, size + 1}) += cv::Mat(proportions.rhs).rowRange(shape);

  // Damping keeps what the outlines leave open within about 10 cm and 2 degrees.
  for (int i = 0; i < size - shape_slots; ++i)
    system.at<double>(shape_slots + i, shape_slots + i) += i < camera_unknowns       ? 1e14
                                                           : i % camera_unknowns < 3 ? 100
                                                                                     : 1000;
  cv::Mat step = cv::Mat::zeros(size, 1, CV_64F);
  cv::solve(system.colRange(0, size), system.col(size), step, cv::DECOMP_CHOLESKY);
  std::vector<cv::Affine3d> motions;
  for (int i = shape_slots; i < size; i += camera_unknowns) {
    const cv::Affine3d turn(cv::Vec3d(step.ptr<double>(i + 3)));
    motions.emplace_back(turn.rotation(),
                         cv::Vec3d(step.ptr<double>(i)) + as_vec(middle) - turn * as_vec(middle));
  }
  return motions;
}

void move_views(Keyframe& keyframe, const people::Track& track, std::span<const cv::Affine3d> motions) {
  for (std::size_t view = 0; view < motions.size(); ++view) {
    float* rows = keyframe.views[view].aim.rows[0];
    std::ranges::copy((cv::Matx34f(rows) * cv::Matx44f(motions[view].matrix)).val, rows);
  }
  for (std::size_t i = 0; i < track.sightings.size(); ++i) {
    const cv::Affine3d back = motions[track.sightings[i].view].inv();
    for (people::Ray& ray : keyframe.rays[i]) {
      ray.origin = as_vec3(back * as_vec(ray.origin));
      ray.direction = as_vec3(back.rotation() * as_vec(ray.direction));
    }
  }
}

}  // namespace

CameraFit fit_cameras_to_person(const Body& body, std::span<const ShapeSample> samples, std::size_t cameras) {
  std::vector<Keyframe> keyframes = first_keyframes(body, samples, {});
  CameraFit fit{std::vector<cv::Affine3d>(cameras)};

  // The stature is held, or else the whole room could shrink.
  const KnownMeasures known{{stature_measure, keyframes.front().state.values[stature_value]}};
  for (int round = 0; round < camera_rounds && !samples.front().outlines.empty(); ++round) {
    for (Keyframe& keyframe : keyframes) keyframe.keypoint_weight = camera_keypoint_weight;
    const std::vector<cv::Affine3d> motions = camera_steps(body, keyframes, samples, known);
    for (std::size_t i = 0; i < cameras; ++i) fit.motions[i] = fit.motions[i] * motions[i];
    for (std::size_t i = 0; i < samples.size(); ++i) move_views(keyframes[i], samples[i].track, motions);
    fit_shape(body, keyframes, known, 2);
  }

  // The shape is measured as in a capture.
  for (Keyframe& keyframe : keyframes) keyframe.keypoint_weight = 1;
  fit_shape(body, keyframes, {}, 4);
  std::ranges::transform(keyframes, std::back_inserter(fit.poses), &Keyframe::state);
  return fit;
}

}  // namespace marey::body
