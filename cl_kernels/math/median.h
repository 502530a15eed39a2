// Medians without branches.
#pragma once

#include "cl_kernels/math/real.h"

MATH_BEGIN

MATH real median_of_3(real a, real b, real c) { return fmax(fmin(a, b), fmin(fmax(a, b), c)); }

MATH real median_of_5(real a, real b, real c, real d, real e) {
  return median_of_3(e, fmax(fmin(a, b), fmin(c, d)), fmin(fmax(a, b), fmax(c, d)));
}

/// The least of nine values that has half of all weight at or below it.
MATH real weighted_median_of_9(const real* values, const real* weights) {
  real sum = splat(0.0f), middle = splat(1e9f);
  UNROLL for (int i = 0; i < 9; ++i) sum += weights[i];
  UNROLL for (int i = 0; i < 9; ++i) {
    real up_to = splat(0.0f);
    UNROLL for (int j = 0; j < 9; ++j) up_to += values[j] <= values[i] ? weights[j] : splat(0.0f);
    middle = up_to >= 0.4999f * sum ? fmin(middle, values[i]) : middle;
  }
  return middle;
}

MATH_END
