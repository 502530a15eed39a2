// A TRC file stands upright on its floor, and does not say how that relates to the rig's world.
#pragma once

#include "engine/body/body.hpp"
#include "engine/multiview/stored_frames.hpp"

namespace marey::body {

/// Moves the joints into the rig's world, by the rigid motion under which they cover the frame's silhouettes
/// best: none, Pose2Sim's, or the inverse of the one that Marey writes a TRC with. `setup` is in metres.
Joints align_trc_joints(const Engine& engine, const multiview::FramePacker& packer,
                        const multiview::CameraSetup& setup, const multiview::StoredFrame& frame,
                        const Body& body, const KnownMeasures& known, const Joints& joints);

}  // namespace marey::body
