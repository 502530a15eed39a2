// A first pose from a TRC file, which stands upright on its floor and does not say how the rig stood.
#pragma once

#include "engine/body/body.hpp"
#include "engine/studio/stretch.hpp"

namespace marey {

/// The joints in the rig's world, by the motion under which they cover the moment's silhouettes best: none,
/// Pose2Sim's, or the inverse of that with which Marey writes a TRC. `studio` has the scout's cameras in
/// metres.
Joints find_joints_in_rig(const Engine& engine, const LookAhead& scout, const Studio& studio,
                          const Moment& moment, const Body& body, const KnownMeasures& known,
                          const Joints& joints);

}  // namespace marey
