// A visual hull as the bytes of files.
#pragma once

#include <string>

#include "engine/multiview/mesh.hpp"

namespace marey::io {

/// Binary, with all lengths multiplied by `scale`.
std::string mesh_as_ply(const Mesh& mesh, float scale);

/// An array of bytes, indexed [x, y, z].
std::string grid_as_npy(std::span<const std::uint8_t> grid, GridCounts counts);

}  // namespace marey::io
