// Which files make up a rig, and in which format, going by their names alone.
#pragma once

#include <vector>

#include "io/files.hpp"

namespace marey::io {

enum class RigFormat { toml, qualisys, middlebury, colmap, colmap_binary, easymocap, opencv, brown };

struct RigSource {
  RigFormat format;
  std::vector<Path> files;  ///< In a pair of files, the one with the intrinsics comes first.
};

RigSource find_rig(const std::vector<Path>& paths);

}  // namespace marey::io
