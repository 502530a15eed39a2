// What a coarse match tells of a pair's disparities: their range, and whether the images are swapped.
#pragma once

#include <optional>

#include "engine/depth/coarse_match.hpp"

namespace marey::depth {

/// Both ends are included.
struct DisparityRange {
  int min = 0;
  int max = 0;

  [[nodiscard]] int levels() const { return max - min + 1; }
  [[nodiscard]] bool contains(int disparity) const { return disparity >= min && disparity <= max; }
  [[nodiscard]] DisparityRange joined(DisparityRange other) const {
    return {std::min(min, other.min), std::max(max, other.max)};
  }
  friend bool operator==(DisparityRange, DisparityRange) = default;
};

/// Swapping a pair negates its disparities, which turns its scene inside out. But cameras that converge give
/// negative disparities too, so the scene's shape must decide.
enum class PairOrder {
  usual,
  converged,  ///< Hardly any disparity is positive, but the scene looks right.
  doubtful,
  swapped,  ///< Hardly any disparity is positive, and the scene looks inside out.
};

struct SceneDisparities {
  std::optional<DisparityRange> range;  ///< Without any margin. None if nothing matches.
  PairOrder order = PairOrder::usual;
};

SceneDisparities find_scene_disparities(const CoarseMatch& match);

}  // namespace marey::depth
