// The pelvis's tilt, which views hardly show.
#pragma once

#include "engine/body/segments.hpp"

namespace marey::body {

/// The segments for angles and markers. The tracked pelvis drifts in tilt, differently for each seed, while
/// the trunk and the thighs do not. Here it is tilted, by at most 10 degrees, so that the back takes 40% of
/// the bend between those.
SegmentFrames anatomical_frames(const Body& body, const BodyState& state);

}  // namespace marey::body
