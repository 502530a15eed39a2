// From picks to depth.
#pragma once

#include "cl_kernels/math/paths.h"

MATH_BEGIN

enum { support_radius = 2 };

typedef struct {
  float depth;
  int confidence;
} Depth;

/// As sure as the views agree, and as its level stands out. At the ends of the sweep, the true one may lie
/// beyond.
MATH int sureness_of(Pick pick) {
  const int agreement = 255 * (max_level_cost - pick.cost) / max_level_cost;
  return max(pick.below, pick.above) == no_rival ? 0 : min(agreement, 4 * lead_of(pick));
}

/// Both are means over the neighbours that lie on the pixel's own surface. Confidence falls where those are
/// few, as at an edge, and in the dark, where a window follows whatever bright thing reaches into it.
MATH Depth depth_at(GLOBAL const Pick* picks, int grey, int width, int height, int x, int y, DepthRule rule) {
  const int level = picks[y * width + x].level;
  float offset = 0.0f;
  int near = 0, sureness = 0;
  for (int j = -support_radius; j <= support_radius; ++j) {
    for (int i = -support_radius; i <= support_radius; ++i) {
      const Pick other = picks[clamp(y + j, 0, height - 1) * width + clamp(x + i, 0, width - 1)];
      if (other.level < level - 2 || other.level > level + 2) continue;
      offset += fine_level(other) - to_real(level), sureness += sureness_of(other), ++near;
    }
  }
  const int all = (2 * support_radius + 1) * (2 * support_radius + 1);
  const int confidence = sureness * near * min(grey + 1, rule.shadow_grey) / (all * all * rule.shadow_grey);
  const float inverse = rule.sweep.first + (to_real(level) + offset / to_real(near)) * rule.sweep.step;
  const Depth depth = {confidence >= rule.min_confidence ? 1.0f / inverse : 0.0f, confidence};
  return depth;
}

MATH_END
