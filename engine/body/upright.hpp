// From the rig's world to a file's, where the floor is level and at a height of zero.
#pragma once

#include "engine/body/joints.hpp"
#include "engine/body/pose_row.hpp"
#include "engine/geometry/rotations.hpp"

namespace marey::body {

/// By the shortest turn. Where z points down, that is taken to be about x.
Rigid z_up_from_rig(const Ground& ground);

/// The same, and then (x, y, z) becomes (x, z, -y).
Rigid y_up_from_rig(const Ground& ground);

/// The inverse of that.
Rigid rig_from_y_up(const Ground& ground);

Joints moved_joints(const Rigid& motion, Joints joints);

}  // namespace marey::body
