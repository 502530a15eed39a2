// Fitting a body's shape to the outlines and keypoints of several frames at once.
//
// Bone lengths and poses trade off along narrow valleys, which sampling follows badly. So this is
// Gauss-Newton over the shape and all the poses together, on each outline point's distance from the body.
#pragma once

#include "engine/body/markers.hpp"
#include "engine/body/outlines.hpp"

namespace marey::body {

/// A tracked pose, with the silhouettes' outlines in views aimed at it.
struct Keyframe {
  explicit Keyframe(const BodyState& pose) : state(pose) {}
  Keyframe(const BodyState& pose, const GreySet::ConstView& silhouettes, const multiview::CameraSetup& setup);

  BodyState state;
  std::vector<AimedOutline> views;
  float outline_weight = 1;
  std::vector<people::Rays> rays;  ///< Of the keypoints in each view that has them.
  float keypoint_weight = 1;
  std::array<Vec3, 2>
      sole_normals{};  ///< Of the floor under the left and the right foot; 0 unless it stands there.
  std::optional<Joints> joints;  ///< Where the user says that they are. Those not given are NaN.
};

/// Gives all keyframes one shape, starting from the first one's, and adjusts their poses to it.
void fit_shape(const Body& body, std::span<Keyframe> keyframes, const KnownMeasures& known, int iterations);

/// Outline points can lengthen a hand but never shorten it, so one misplaced arm can stretch it. If it is
/// implausibly long, this resets it to the mean, adds it to `known` and returns true.
bool limit_hand_reach(const Body& body, BodyState& state, KnownMeasures& known);

/// The pose and the bone lengths that have these joints. It needs at least both hips and both shoulders.
BodyState fit_to_joints(const Body& body, const Joints& joints, const KnownMeasures& known);

/// To where the keyframes' rays have each keypoint on average.
MarkerShifts fit_marker_shifts(const Body& body, std::span<const Keyframe> keyframes);

/// All of them, so that a fit changes only the pose.
KnownMeasures measures_of(const Body& body, const BodyState& shape);

void copy_shape(const BodyState& from, BodyState& to);

}  // namespace marey::body
