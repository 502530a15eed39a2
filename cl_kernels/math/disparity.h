// A dense disparity map from each pixel's best level (its `Pick`): left-right check, hole filling and median.
#pragma once

#include "cl_kernels/math/median.h"
#include "cl_kernels/math/paths.h"

#define NO_DISPARITY 1e9f
#define NO_CLAIM 0x7fffffff

MATH_BEGIN

// Where several left pixels match one right pixel, the smallest claim (lowest cost) is the visible one.

MATH int claim_of(Pick pick) { return pick.total << 16 | pick.level; }

/// The first left column that the right camera sees, taken from the best match to the right image's first
/// eight columns. Columns before it have no true match, so theirs are random.
MATH int first_seen_column(volatile GLOBAL const int* claims, int width, int first_disparity) {
  int min_claim = NO_CLAIM;
  for (int x = 0; x < min(8, width); ++x) min_claim = min(min_claim, claims[x]);
  return min_claim == NO_CLAIM ? 0 : first_disparity + (min_claim & 0xffff);
}

/// The left-right check: 0 for a pixel that is occluded in the right image or outside it, else at least 1.
MATH int checked_confidence(Pick pick, int winning_claim) {
  const int apart = (winning_claim & 0xffff) - pick.level;
  return apart >= -1 && apart <= 1 ? max(uniqueness_of(pick), 1) : 0;
}

/// An occluded pixel is background: it takes the farther of the nearest valid disparities on its two sides.
MATH float filled(float to_left, float to_right, float own) {
  return fmin(to_left, to_right) < NO_DISPARITY ? fmin(to_left, to_right) : own;
}

/// The median of nine, weighted by similarity to the centre's grey, then the mean of the values near it.
MATH real weighted_median(const real* values, const real* greys) {
  real weights[9];
  UNROLL for (int i = 0; i < 9; ++i) {
    const real difference = (greys[i] - greys[4]) * (1.0f / 12);
    weights[i] = quick_recip(1.0f + difference * difference);
  }
  const real middle = weighted_median_of_9(values, weights);
  real offset = splat(0.0f), near = splat(0.0f);
  UNROLL for (int i = 0; i < 9; ++i) {
    const real weight = fabs(values[i] - middle) < 0.999f ? weights[i] : splat(0.0f);
    offset += weight * (values[i] - middle);
    near += weight;
  }
  return middle + offset / near;
}

MATH_END
