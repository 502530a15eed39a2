#pragma once

#include "io/files.hpp"
#include "marey/camera.hpp"

namespace marey::io {

/// Every file that `read_rig` would read.
std::vector<Path> rig_files(const std::vector<Path>& paths);

/// In the layout that Pose2Sim and Anipose read.
std::string rig_as_toml(const Rig& rig);

}  // namespace marey::io
