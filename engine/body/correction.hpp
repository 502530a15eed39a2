// Poses as a user corrects them. The body's shape and joint limits are kept.
#pragma once

#include "engine/body/body.hpp"

namespace marey::body {

/// Drags one joint towards `target`. The rest of its limb follows, and the pelvis moves the whole body.
BodyState with_joint_at(const Body& body, const BodyState& state, int joint, Vec3 target);

/// The pose at rest that has these joints. `state` supplies unknown joints, and angles that joints do not
/// determine.
BodyState pose_from_joints(const Body& body, const BodyState& state, Joints joints);

/// Exchanges left and right, for a body that was tracked facing backwards.
Joints with_sides_swapped(Joints joints);

}  // namespace marey::body
