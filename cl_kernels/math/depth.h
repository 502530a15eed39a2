// Depth and confidence from each pixel's best level (its `Pick`).
#pragma once

#include "cl_kernels/math/paths.h"

MATH_BEGIN

enum { support_radius = 2 };

typedef struct {
  float depth;
  int confidence;
} Depth;

/// The lower of two measures: how well the views agree, and how unique the best level is. It is 0 at both
/// ends of the sweep, where the true depth may lie outside the range.
MATH int pick_confidence(Pick pick) {
  const int agreement = 255 * (max_level_cost - pick.cost) / max_level_cost;
  return max(pick.below, pick.above) == no_rival ? 0 : min(agreement, 4 * uniqueness_of(pick));
}

/// Depth and confidence are averaged over the neighbours on the pixel's own surface. Confidence falls where
/// those are few, as at an edge, and in dark areas, where any bright object in the window dominates the
/// match.
MATH Depth depth_at(GLOBAL const Pick* picks, int grey, int width, int height, int x, int y, DepthRule rule) {
  const int level = picks[y * width + x].level;
  float offset = 0.0f;
  int near = 0, confidence_sum = 0;
  for (int j = -support_radius; j <= support_radius; ++j) {
    for (int i = -support_radius; i <= support_radius; ++i) {
      const Pick other = picks[clamp(y + j, 0, height - 1) * width + clamp(x + i, 0, width - 1)];
      if (other.level < level - 2 || other.level > level + 2) continue;
      offset += subpixel_level(other) - to_real(level);
      confidence_sum += pick_confidence(other);
      ++near;
    }
  }
  const int all = (2 * support_radius + 1) * (2 * support_radius + 1);
  const int confidence =
      confidence_sum * near * min(grey + 1, rule.shadow_grey) / (all * all * rule.shadow_grey);
  const float inverse = rule.sweep.first + (to_real(level) + offset / to_real(near)) * rule.sweep.step;
  const Depth depth = {confidence >= rule.min_confidence ? 1.0f / inverse : 0.0f, confidence};
  return depth;
}

MATH_END
