// The points of a body at which a detector sees its keypoints, in the order of `keypoints::Keypoint`.
#pragma once

#include "cl_kernels/records/person_cues.h"
#include "engine/body/body.hpp"
#include "engine/people/triangulation.hpp"

namespace marey::body {

static_assert(marker_count == int{keypoints::left_eye}, "all keypoints but the eyes have a marker");

using Markers = std::array<Marker, marker_count>;
using MarkerPoints = std::array<Vec3, marker_count>;

/// The share of the stature by which a ray usually misses its marker.
inline constexpr float marker_spread = 0.016F;

/// The feet are found less exactly than the joints, and the body's head does not turn as a face does.
inline float marker_weight(int marker) {
  return marker < keypoints::limb_keypoints ? 1 : marker < keypoints::nose ? 0.5F : 0.2F;
}

inline Vec3 offset_of(const Marker& marker) { return {marker.offset[0], marker.offset[1], marker.offset[2]}; }

/// A detector has its own idea of where each joint lies on a person, which would pull the body off its
/// silhouettes. These move the markers there, in their joints' frames.
using MarkerShifts = std::array<Vec3, marker_count>;

/// For a body of this state's shape.
Markers markers_of(const Body& body, const BodyState& shape, const MarkerShifts& shifts = {});

MarkerPoints marker_points(const Body& body, const Markers& markers, const BodyState& state);

}  // namespace marey::body
