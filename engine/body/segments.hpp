// The rigid segments that every body has, each named after the joint that it hangs from.
#pragma once

#include "engine/body/body.hpp"
#include "engine/geometry/rotations.hpp"

namespace marey::body {

/// Indices into a model's joints. A side's segments follow one another, as in `SideSegment`.
enum Segment { pelvis_segment, chest_segment, head_segment, left_side = 3, right_side = 9 };
enum SideSegment { at_clavicle, at_shoulder, at_elbow, at_hip, at_knee, at_ankle };

constexpr int segment_of(Segment side, SideSegment place) { return int{side} + int{place}; }

/// World from segment. Standing with hanging arms, each has x forward, y to the left and z up.
using SegmentFrames = std::array<Rigid, max_joints>;

inline SegmentFrames segment_frames(const Body& body, const BodyState& state) {
  SegmentFrames frames{};
  world_from_joints(&body.model, math::Posed{&state, state.values, 1}, frames.data());
  for (int i = 0; i < body.model.joint_count; ++i) frames[i].turn = normalised(frames[i].turn);
  return frames;
}

/// The world from the pelvis.
inline Quaternion root_orientation(const BodyState& state) {
  const float* turn = state.values + root_turn;
  return normalised(math::shared_quaternion(state.root) * math::swing_and_twist({turn[0], turn[1], turn[2]}));
}

/// The parent from the child, in OpenSim's axes: x forward, y up, z to the right. The left side is mirrored
/// onto the right.
inline Quaternion opensim_turn(const Rigid& parent, const Rigid& child, bool is_left) {
  const auto [w, v] = inverse(parent.turn) * child.turn;
  const float mirror = is_left ? -1 : 1;
  return {w, {mirror * v.x, mirror * v.z, -v.y}};
}

}  // namespace marey::body
