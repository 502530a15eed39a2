// A box along the world's axes, and the grid of voxels that fills it.
#pragma once

#include <algorithm>
#include <cmath>

#include "engine/multiview/coarse_hull.hpp"
#include "engine/ops/occupancy.hpp"

namespace marey::multiview {

struct Box {
  Vec3 min, max;

  [[nodiscard]] float longest_side() const {
    return std::max({max[0] - min[0], max[1] - min[1], max[2] - min[2]});
  }

  [[nodiscard]] GridCounts counts(int resolution) const {
    GridCounts counts{};
    for (int i = 0; i < 3; ++i)
      counts[i] = std::max(
          1, static_cast<int>(
                 std::ceil((max[i] - min[i]) / longest_side() * static_cast<float>(resolution) - 1e-3F)));
    return counts;
  }

  /// A grid with the box's centre, with all lengths multiplied by `scale`.
  [[nodiscard]] GridPlace place(GridCounts counts, float scale = 1) const {
    GridPlace place{{}, scale * longest_side() / static_cast<float>(std::ranges::max(counts))};
    for (int i = 0; i < 3; ++i)
      place.first[i] = (scale * (min[i] + max[i]) - place.spacing * static_cast<float>(counts[i] - 1)) / 2;
    return place;
  }
};

/// Adds an input for the grid's place.
inline Value<Voxels> add_occupancy(Graph& graph, const Value<GreySet>& silhouettes,
                                   const std::vector<Camera>& cameras, const ops::FuseOccupancy& fusion) {
  return graph.add(fusion, silhouettes,
                   graph.constant<Array<Camera>>("cameras", static_cast<int>(cameras.size()), cameras),
                   graph.input<Record<GridPlace>>("grid place", {}));
}

/// With room for the fingers that a coarse hull misses.
inline Box box_around(const CoarseHull& hull) {
  Box box{hull.points.front(), hull.points.front()};
  for (const Vec3& point : hull.points) {
    for (int i = 0; i < 3; ++i) {
      box.min[i] = std::min(box.min[i], point[i]);
      box.max[i] = std::max(box.max[i], point[i]);
    }
  }
  const float margin = hull.spacing + 0.08F * box.longest_side();
  return {box.min - Vec3{margin, margin, margin}, box.max + Vec3{margin, margin, margin}};
}

}  // namespace marey::multiview
