#include "engine/body/joint_angles.hpp"

#include "engine/body/segments.hpp"

namespace marey {
namespace {

using math::Quaternion;
using math::Vec3;

/// In OpenSim's axes: x forward, y up, z to the right. The left side is mirrored onto the right.
Quaternion turn_between(const math::Rigid& parent, const math::Rigid& child, bool is_left) {
  const auto [w, v] = inverse(parent.turn) * child.turn;
  const float mirror = is_left ? -1 : 1;
  return {w, {mirror * v.x, mirror * v.z, -v.y}};
}

math::EulerAngles opensim_angles(Quaternion turn) { return euler_angles(turn, "ZXY"); }

float angle_between(Vec3 a, Vec3 b) { return std::atan2(length(cross3(a, b)), dot3(a, b)); }

/// Any three Euler angles have a lock within an arm's reach. These four have none: the direction is given
/// by its angles to fixed axes, and the twist is undefined only opposite `half_raised`, across the head.
std::array<float, 4> shoulder_angles(Quaternion turn) {
  const Vec3 down{0, -1, 0};
  const Vec3 arm = rotated(turn, down);
  const Quaternion half_raised = math::turn_by({-60 * math::degree, 0, 0});
  const Quaternion from_there = inverse(half_raised) * turn;
  return {angle_between(arm, down), math::half_turn / 2 - angle_between(arm, {1, 0, 0}),
          math::half_turn / 2 - angle_between(arm, {0, 0, 1}),
          std::remainder(2 * std::atan2(from_there.v.y, from_there.w), 2 * math::half_turn)};
}

}  // namespace

std::vector<std::string> joint_angle_names() {
  std::vector<std::string> names{"trunk_extension", "trunk_bending", "trunk_rotation"};
  for (const char* side : {"left_", "right_"}) {
    for (const char* angle :
         {"hip_flexion", "hip_adduction", "hip_rotation", "knee_flexion", "ankle_dorsiflexion",
          "shoulder_elevation", "shoulder_forward", "shoulder_outward", "shoulder_rotation", "elbow_flexion"})
      names.push_back(std::string(side) + angle);
  }
  return names;
}

std::vector<float> joint_angles(const Body& body, const BodyState& state) {
  const SegmentFrames frames = segment_frames(body, state);
  std::vector<float> angles;
  const auto add = [&](const auto& radians) {
    for (const float angle : radians) angles.push_back(angle / math::degree);
  };
  add(opensim_angles(turn_between(frames[pelvis_segment], frames[chest_segment], false)));
  for (const Segment side : {left_side, right_side}) {
    const auto turn = [&](int parent, SideSegment child) {
      return turn_between(frames[parent], frames[segment_of(side, child)], side == left_side);
    };
    const auto hinge = [&](SideSegment parent, SideSegment child) {
      return opensim_angles(turn(segment_of(side, parent), child))[0];
    };
    add(opensim_angles(turn(pelvis_segment, at_hip)));
    add(std::array{-hinge(at_hip, at_knee), hinge(at_knee, at_ankle)});
    add(shoulder_angles(turn(chest_segment, at_shoulder)));
    add(std::array{hinge(at_shoulder, at_elbow)});
  }
  return angles;
}

}  // namespace marey
