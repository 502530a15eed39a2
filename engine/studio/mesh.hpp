// The surface of an occupancy grid, and both as files.
#pragma once

#include <string>

#include "engine/ops/occupancy.hpp"
#include "marey/camera.hpp"

namespace marey {

struct Mesh {
  std::vector<Vec3> vertices;
  std::vector<std::array<int, 3>> triangles;  ///< Anticlockwise from outside.
};

/// Where occupancy is one half, by surface nets. It is closed: what lies beyond the grid is empty.
Mesh surface_of(std::span<const std::uint8_t> grid, GridCounts counts, const GridPlace& place);

/// Binary, with all lengths multiplied by `scale`.
std::string mesh_as_ply(const Mesh& mesh, float scale);

/// Bytes, indexed [x, y, z].
std::string grid_as_npy(std::span<const std::uint8_t> grid, GridCounts counts);

}  // namespace marey
