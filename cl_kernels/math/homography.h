// Homographies: composing, inverting and applying them.
#pragma once

#include "cl_kernels/math/real.h"
#include "include/marey/records.h"

MATH_BEGIN

MATH Homography shift_by(float x, float y) {
  const Homography shift = {{1.0f, 0.0f, x, 0.0f, 1.0f, y, 0.0f, 0.0f, 1.0f}};
  return shift;
}

/// The product a * b (b is applied first), scaled so that the last entry is 1.
MATH Homography compose(Homography a, Homography b) {
  Homography c;
  UNROLL for (int i = 0; i < 9; ++i) {
    c.h[i] = a.h[i / 3 * 3] * b.h[i % 3] + a.h[i / 3 * 3 + 1] * b.h[3 + i % 3] +
             a.h[i / 3 * 3 + 2] * b.h[6 + i % 3];
  }
  const float scale = 1.0f / c.h[8];
  UNROLL for (int i = 0; i < 8; ++i) c.h[i] *= scale;
  c.h[8] = 1.0f;
  return c;
}

/// The inverse, up to scale.
MATH Homography adjugate(Homography m) {
  const float* h = m.h;
  const Homography a = {{h[4] * h[8] - h[5] * h[7], h[2] * h[7] - h[1] * h[8], h[1] * h[5] - h[2] * h[4],
                         h[5] * h[6] - h[3] * h[8], h[0] * h[8] - h[2] * h[6], h[2] * h[3] - h[0] * h[5],
                         h[3] * h[7] - h[4] * h[6], h[1] * h[6] - h[0] * h[7], h[0] * h[4] - h[1] * h[3]}};
  return a;
}

typedef struct {
  real x, y;
} SamplePoint;

MATH SamplePoint warp_point(Homography m, real x, real y) {
  const real per_depth = 1.0f / (m.h[6] * x + m.h[7] * y + m.h[8]);
  const SamplePoint at = {(m.h[0] * x + m.h[1] * y + m.h[2]) * per_depth,
                          (m.h[3] * x + m.h[4] * y + m.h[5]) * per_depth};
  return at;
}

MATH_END
