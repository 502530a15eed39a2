#include "engine/body/pelvis_tilt.hpp"

#include <algorithm>

namespace marey::body {

SegmentFrames anatomical_frames(const Body& body, const BodyState& state) {
  constexpr float back_share = 0.4F, max_change = 10 * degree;
  SegmentFrames frames = segment_frames(body, state);
  Rigid& pelvis = frames[pelvis_segment];
  const auto thigh = [&](Segment side) {
    return rotated(inverse(pelvis.turn) * frames[segment_of(side, at_hip)].turn, {0, 0, -1});
  };
  const Vec3 thighs = thigh(left_side) + thigh(right_side);
  const Vec3 trunk =
      rotated(inverse(pelvis.turn), frames[segment_of(left_side, at_clavicle)].shift - pelvis.shift);
  const float hip_bend = std::atan2(thighs.x, -thighs.z), back_bend = std::atan2(trunk.x, trunk.z);
  const float change = back_bend - back_share * (hip_bend + back_bend);

  // Where the thighs together point neither ahead nor down, as in the splits, they tell nothing.
  const float trust = std::clamp(thighs.x - thighs.z, 0.0F, 1.0F);
  pelvis.turn = pelvis.turn * turn_by({0, trust * std::clamp(change, -max_change, max_change), 0});
  return frames;
}

}  // namespace marey::body
