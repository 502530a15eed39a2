// A box along the world's axes, and the grid of voxels that fills it.
#pragma once

#include <algorithm>
#include <cmath>

#include "engine/ops/occupancy.hpp"
#include "engine/studio/sighting.hpp"

namespace marey {

struct Box {
  Vec3 least, most;

  [[nodiscard]] float longest_side() const {
    return std::max({most[0] - least[0], most[1] - least[1], most[2] - least[2]});
  }

  [[nodiscard]] GridCounts counts(int resolution) const {
    GridCounts counts{};
    for (int i = 0; i < 3; ++i)
      counts[i] = std::max(
          1, static_cast<int>(
                 std::ceil((most[i] - least[i]) / longest_side() * static_cast<float>(resolution) - 1e-3F)));
    return counts;
  }

  /// About the same middle, with all lengths times `scale`.
  [[nodiscard]] GridPlace place(GridCounts counts, float scale = 1) const {
    GridPlace place{{}, scale * longest_side() / static_cast<float>(std::ranges::max(counts))};
    for (int i = 0; i < 3; ++i)
      place.first[i] = (scale * (least[i] + most[i]) - place.spacing * static_cast<float>(counts[i] - 1)) / 2;
    return place;
  }
};

/// Adds an input for the grid's place.
inline Value<Voxels> add_occupancy(Graph& graph, const Value<GreySet>& silhouettes,
                                   const std::vector<Camera>& cameras, const FuseOccupancy& fusion) {
  return graph.add(fusion, silhouettes,
                   graph.constant<Array<Camera>>("cameras", static_cast<int>(cameras.size()), cameras),
                   graph.input<Record<GridPlace>>("grid place", {}));
}

/// With room for the fingers that a coarse hull misses.
inline Box box_around(const Sighting& sighting) {
  Box box{sighting.points.front(), sighting.points.front()};
  for (const Vec3& point : sighting.points) {
    for (int i = 0; i < 3; ++i)
      box.least[i] = std::min(box.least[i], point[i]), box.most[i] = std::max(box.most[i], point[i]);
  }
  const float margin = sighting.spacing + 0.08F * box.longest_side();
  for (int i = 0; i < 3; ++i) box.least[i] -= margin, box.most[i] += margin;
  return box;
}

}  // namespace marey
