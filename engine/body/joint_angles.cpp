#include "engine/body/joint_angles.hpp"

#include "engine/body/pelvis_tilt.hpp"

namespace marey::body {
namespace {

std::array<float, 3> opensim_angles(Quaternion turn) {
  const auto [about_z, about_x, about_y] = euler_angles(turn, "ZXY");
  return {about_z, about_x, about_y};
}

float angle_between(Vec3 a, Vec3 b) { return std::atan2(length(cross(a, b)), dot(a, b)); }

/// Any three Euler angles have a gimbal lock within an arm's range. These four have none: the direction is
/// given by its angles to fixed axes, and the twist is undefined only opposite `half_raised`, across the
/// head.
std::array<float, 4> shoulder_angles(Quaternion turn) {
  const Vec3 down{0, -1, 0};
  const Vec3 arm = rotated(turn, down);
  const Quaternion half_raised = turn_by({-60 * degree, 0, 0});
  const Quaternion from_there = inverse(half_raised) * turn;
  return {angle_between(arm, down), half_turn / 2 - angle_between(arm, {1, 0, 0}),
          half_turn / 2 - angle_between(arm, {0, 0, 1}),
          std::remainder(2 * std::atan2(from_there.v.y, from_there.w), 2 * half_turn)};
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
  const SegmentFrames frames = anatomical_frames(body, state);
  std::vector<float> angles;
  const auto add = [&](const auto& radians) {
    for (const float angle : radians) angles.push_back(angle / degree);
  };
  add(opensim_angles(opensim_turn(frames[pelvis_segment], frames[chest_segment], false)));
  for (const Segment side : {left_side, right_side}) {
    const auto turn = [&](int parent, SideSegment child) {
      return opensim_turn(frames[parent], frames[segment_of(side, child)], side == left_side);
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

}  // namespace marey::body
