// Fitting a body's shape to the outlines of several frames at once.
//
// Bone lengths and poses trade off along narrow valleys, which sampling follows badly. So this is
// Gauss-Newton over the shape and all the poses together, on each outline point's distance from the body.
#pragma once

#include "engine/body/tracker.hpp"

namespace marey {

/// A tracked pose, with the silhouettes' outlines in views aimed at it.
struct Keyframe {
  struct View {
    Aim aim;
    std::vector<std::array<float, 2>> outline;
  };

  Keyframe(const BodyState& pose, const GreySet::ConstView& silhouettes, const Studio& studio);

  BodyState state;
  std::vector<View> views;
};

/// Gives all keyframes one shape, starting from the first one's, and adjusts their poses to it.
void fit_shape(const Body& body, std::span<Keyframe> keyframes, int iterations);

/// How far each view's outline lies from the body: the median, in metres. Negative for an empty view.
std::vector<float> outline_distances_m(const Body& body, const Keyframe& keyframe);

void copy_shape(const BodyState& from, BodyState& to);

}  // namespace marey
