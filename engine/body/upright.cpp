#include "engine/body/upright.hpp"

#include "engine/geometry/rotations.hpp"

namespace marey::body {

Rigid z_up_from_rig(const Ground& ground) {
  const auto [x, y, z] = ground.up;
  const float lean = std::hypot(x, y);
  const Vec3 axis = lean > 1e-6F ? Vec3{y / lean, -x / lean, 0} : Vec3{1, 0, 0};
  return {turn_by(std::atan2(lean, z) * axis), {0, 0, -ground.floor}};
}

Rigid y_up_from_rig(const Ground& ground) {
  return {turn_by({-half_turn / 2, 0, 0}) * z_up_from_rig(ground).turn, {0, -ground.floor, 0}};
}

Rigid rig_from_y_up(const Ground& ground) {
  return {inverse(y_up_from_rig(ground).turn), ground.floor * ground.up};
}

Joints moved_joints(const Rigid& motion, Joints joints) {
  for (Vec3& joint : joints) joint = moved_by(motion, joint);
  return joints;
}

}  // namespace marey::body
