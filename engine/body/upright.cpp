#include "engine/body/upright.hpp"

#include "engine/geometry/rotations.hpp"

namespace marey {

math::Rigid z_up_from_rig(const Ground& ground) {
  const auto [x, y, z] = ground.up;
  const float lean = std::hypot(x, y);
  const math::Vec3 axis = lean > 1e-6F ? math::Vec3{y / lean, -x / lean, 0} : math::Vec3{1, 0, 0};
  return {turn_by(std::atan2(lean, z) * axis), {0, 0, -ground.floor}};
}

math::Rigid y_up_from_rig(const Ground& ground) {
  return {math::turn_by({-math::half_turn / 2, 0, 0}) * z_up_from_rig(ground).turn, {0, -ground.floor, 0}};
}

math::Rigid rig_from_y_up(const Ground& ground) {
  return {inverse(y_up_from_rig(ground).turn), ground.floor * math::vec3(ground.up)};
}

Joints moved_joints(const math::Rigid& motion, Joints joints) {
  for (Point3& joint : joints) joint = point3(moved_by(motion, math::vec3(joint)));
  return joints;
}

}  // namespace marey
