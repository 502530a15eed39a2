// The surface of an occupancy grid.
#pragma once

#include "engine/geometry/mesh.hpp"
#include "engine/ops/occupancy.hpp"

namespace marey::multiview {

/// Where occupancy is one half, by surface nets. It is closed: what lies beyond the grid is empty.
Mesh surface_of(std::span<const std::uint8_t> grid, GridCounts counts, const GridPlace& place);

}  // namespace marey::multiview
