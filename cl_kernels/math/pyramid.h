// A pyramid is its levels one after another, each half the size of the last, rounded up.
#pragma once

#include "cl_kernels/math/real.h"

MATH_BEGIN

typedef struct {
  int offset;
  int width, height;
} PyramidLevel;

MATH PyramidLevel pyramid_level(int width, int height, int level) {
  PyramidLevel at = {0, width, height};
  for (int i = 0; i < level; ++i) {
    at.offset += (at.width * at.height + 63) & ~63;
    at.width = (at.width + 1) / 2;
    at.height = (at.height + 1) / 2;
  }
  return at;
}

/// Reflects an index about the outermost pixel, like OpenCV's BORDER_REFLECT_101.
MATH int mirror(int i, int length) { return max(min(absolute(i), 2 * length - 2 - absolute(i)), 0); }

MATH int binomial5(int a, int b, int c, int d, int e) { return a + e + 4 * (b + d) + 6 * c; }

MATH_END
