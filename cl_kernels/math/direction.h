#pragma once

#include "cl_kernels/math/real.h"

MATH_BEGIN

/// A vector's direction in turns, from 0 to 1, from x towards y. It is within 0.005 degrees.
MATH real direction_in_turns(real x, real y) {
  const real ratio = fmin(fabs(x), fabs(y)) * quick_recip(fmax(fabs(x), fabs(y)) + 1e-20f);
  const real r2 = ratio * ratio;
  real turn = ratio * (0.15902985f + r2 * (-0.05111663f + r2 * (0.02327816f - r2 * 0.00620446f)));
  turn = fabs(y) > fabs(x) ? 0.25f - turn : turn;
  turn = x < 0.0f ? 0.5f - turn : turn;
  return y < 0.0f ? 1.0f - turn : turn;
}

MATH_END
