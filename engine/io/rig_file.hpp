#pragma once

#include "engine/geometry/rig.hpp"
#include "engine/io/files.hpp"

namespace marey {

/// Reads a TOML rig as Anipose and Pose2Sim write it: a table for each camera, with `size`, `matrix`,
/// `distortions`, `rotation` and `translation`, and optionally `name` and `fisheye`.
Rig read_rig(const Path& path);

}  // namespace marey
