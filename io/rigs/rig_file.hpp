#pragma once

#include "engine/geometry/rig.hpp"
#include "io/files.hpp"

namespace marey::io {

/// Reads a rig in any format of docs/rigs.md from one file, one folder, a pair of files, or a file for
/// each camera. Lengths stay in the file's unit, except that Qualisys's become metres.
Rig read_rig(const std::vector<Path>& paths);
Rig read_rig(const Path& path);

/// Every file that `read_rig` would read.
std::vector<Path> rig_files(const std::vector<Path>& paths);

/// In the layout that Pose2Sim and Anipose read.
std::string rig_as_toml(const Rig& rig);

}  // namespace marey::io
