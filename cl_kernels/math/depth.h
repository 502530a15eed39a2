// From picks to depth.
#pragma once

#include "cl_kernels/math/paths.h"

MATH_BEGIN

enum { support_radius = 2 };

typedef struct {
  float depth;
  int confidence;
} Depth;

/// The mean of the neighbours that lie on the pixel's own surface. It is as sure as the views agree, as its
/// level stands out, and as its neighbours bear it out; and unknown at the ends of the sweep.
MATH Depth depth_at(GLOBAL const Pick* picks, int width, int height, int x, int y, Sweep sweep) {
  const Pick own = picks[y * width + x];
  const float level = fine_level(own);
  float offset = 0.0f;
  int near = 0;
  for (int j = -support_radius; j <= support_radius; ++j) {
    for (int i = -support_radius; i <= support_radius; ++i) {
      const Pick other = picks[clamp(y + j, 0, height - 1) * width + clamp(x + i, 0, width - 1)];
      if (other.level < own.level - 2 || other.level > own.level + 2) continue;
      offset += fine_level(other) - level, ++near;
    }
  }
  const int all = (2 * support_radius + 1) * (2 * support_radius + 1);
  const int agreement = 255 * (most_level_cost - own.cost) / most_level_cost;
  const Depth depth = {
      1.0f / (sweep.first + (level + offset / to_real(near)) * sweep.step),
      max(own.below, own.above) == no_rival ? 0 : min(agreement, 4 * lead_of(own)) * near / all};
  return depth;
}

MATH_END
