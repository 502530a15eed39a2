// Which way is up in a rig, and where the floor lies.
#pragma once

#include <span>

#include "engine/body/body.hpp"
#include "engine/body/pose_row.hpp"
#include "engine/geometry/rotations.hpp"
#include "engine/multiview/coarse_hull.hpp"

namespace marey::body {

/// A rough estimate from the cameras' orientations. If they lie on their sides, it is the hull's longest
/// axis. Without a hull, it is snapped to the nearest axis of the rig.
Vec3 guess_up(const std::vector<Camera>& cameras, const multiview::CoarseHull* hull);

/// Improves a guess from the subject's stance in these poses, the cameras' lack of roll, and the rig's axes.
Vec3 refine_up(Vec3 guess, const std::vector<Camera>& cameras, const Body& body,
               std::span<const BodyState> poses);

/// "-z" for an axis, else three numbers.
std::string describe_direction(Vec3 direction);

/// The floor is where the body's lowest point usually lies. A height near 0 is taken to be 0.
Ground ground_under(Vec3 up, const Body& body, std::span<const BodyState> poses);

// From the rig's world to a file's, where the floor is level and at a height of zero.

/// By the shortest turn. Where z points down, that is taken to be about x.
Rigid z_up_from_rig(const Ground& ground);

/// The same, and then (x, y, z) becomes (x, z, -y).
Rigid y_up_from_rig(const Ground& ground);

/// The inverse of that.
Rigid rig_from_y_up(const Ground& ground);

Joints moved_joints(const Rigid& motion, Joints joints);

}  // namespace marey::body
