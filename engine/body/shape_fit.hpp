// Fitting a body's shape to the outlines of several frames at once.
//
// Bone lengths and poses trade off along narrow valleys, which sampling follows badly. So this is
// Gauss-Newton over the shape and all the poses together, on each outline point's distance from the body.
#pragma once

#include "engine/body/outlines.hpp"

namespace marey {

/// A tracked pose, with the silhouettes' outlines in views aimed at it.
struct Keyframe {
  explicit Keyframe(const BodyState& pose) : state(pose) {}
  Keyframe(const BodyState& pose, const GreySet::ConstView& silhouettes, const Studio& studio);

  BodyState state;
  std::vector<AimedOutline> views;
  std::optional<Joints> joints;  ///< Where the user says that they are. Those not given are NaN.
};

/// Gives all keyframes one shape, starting from the first one's, and adjusts their poses to it.
void fit_shape(const Body& body, std::span<Keyframe> keyframes, const KnownMeasures& known, int iterations);

/// Outlines draw a hand out and never push it in, so one wrongly placed arm can stretch it. If the hand
/// reaches further than people's do, this sets the usual length and makes it known.
bool hold_overstretched_reach(const Body& body, BodyState& state, KnownMeasures& known);

/// The pose and the bone lengths that have these joints. It takes at least both hips and both shoulders.
BodyState fit_to_joints(const Body& body, const Joints& joints, const KnownMeasures& known);

void copy_shape(const BodyState& from, BodyState& to);

}  // namespace marey
