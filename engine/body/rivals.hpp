// Silhouettes hardly tell left from right, so a track can be right but for exchanged legs or arms, or face
// backwards. No small step leads from there to the true pose. So such rivals are made outright, and each is
// tracked beside the track until one of the two has clearly won.
#pragma once

#include "engine/body/pose_finder.hpp"

namespace marey::body {

/// The silhouettes of one of a track's poses, by its index.
using SilhouettesOf = std::function<Buffer<GreySet>(int index)>;

/// Replaces the stretches of consecutive poses that a rival explains better.
void challenge_track(const Body& body, PoseFinder& finder, const SilhouettesOf& silhouettes,
                     std::vector<FittedPose>& poses);

}  // namespace marey::body
