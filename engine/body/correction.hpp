// Poses as a user corrects them. The body's shape stays, and so do the limits of its joints.
#pragma once

#include "engine/body/body.hpp"

namespace marey {

/// One joint is drawn towards a place. The rest of its limb goes along, and the pelvis takes all with it.
BodyState with_joint_at(const Body& body, const BodyState& state, int joint, Vec3 place);

/// The pose that has these joints, at rest. `state` gives those that are not known, and what joints leave
/// open.
BodyState posed_as(const Body& body, const BodyState& state, Joints joints);

/// For a body that was taken to face the other way.
Joints with_sides_swapped(Joints joints);

}  // namespace marey
