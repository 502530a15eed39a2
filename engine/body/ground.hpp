// Which way is up in a rig, and where the floor lies.
#pragma once

#include <span>

#include "engine/body/body.hpp"
#include "engine/body/pose_row.hpp"
#include "engine/studio/sighting.hpp"

namespace marey {

/// Roughly: from how the cameras stand and, where they lie on their sides, from a subject who does not.
/// Without a sighting, the rig's axis that is nearest to what the cameras say.
Vec3 guess_up(const std::vector<Camera>& cameras, const Sighting* sighting);

/// From how the subject balances in these poses, how level the cameras are, and the rig's own axes.
Vec3 refine_up(Vec3 guess, const std::vector<Camera>& cameras, const Body& body,
               std::span<const BodyState> poses);

/// "-z" for an axis, else three numbers.
std::string describe_direction(Vec3 direction);

/// The floor is what the feet touch; 0 if they touch about that.
Ground ground_under(Vec3 up, const Body& body, std::span<const BodyState> poses);

}  // namespace marey
