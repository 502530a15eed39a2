// From picks to a dense disparity.
#pragma once

#include "cl_kernels/math/paths.h"

#define NO_DISPARITY 1e9f
#define NO_CLAIM 0x7fffffff

MATH_BEGIN

// Of the pixels that pick one pixel of the right image, the one with the least claim is what that pixel sees.

MATH int claim_of(Pick pick) { return pick.total << 16 | pick.level; }

/// The first column that the right camera sees, going by the surest match to its own first ones. Columns
/// before it have no partner, and pick one by chance.
MATH int first_seen_column(volatile GLOBAL const int* claims, int width, int first_disparity) {
  int least = NO_CLAIM;
  for (int x = 0; x < min(8, width); ++x) least = min(least, claims[x]);
  return least == NO_CLAIM ? 0 : first_disparity + (least & 0xffff);
}

/// 0 for a pixel that is hidden from the right camera or outside its image, and else at least 1.
MATH int checked_confidence(Pick pick, int winning_claim) {
  const int apart = (winning_claim & 0xffff) - pick.level;
  return apart >= -1 && apart <= 1 ? max(lead_of(pick), 1) : 0;
}

/// What is hidden belongs to the background, which is the farther of the nearest checked pixels to each side.
MATH float filled(float to_left, float to_right, float own) {
  return fmin(to_left, to_right) < NO_DISPARITY ? fmin(to_left, to_right) : own;
}

enum { median_stride = 3 };

/// The median of nine, weighted by likeness to the middle one's grey; then the mean of those near it.
MATH real weighted_median(const real* values, const real* greys) {
  real weights[9], sum = splat(0.0f);
  UNROLL for (int i = 0; i < 9; ++i) {
    const real unlike = (greys[i] - greys[4]) * (1.0f / 12);
    weights[i] = quick_recip(1.0f + unlike * unlike);
    sum += weights[i];
  }
  real middle = splat(NO_DISPARITY);
  UNROLL for (int i = 0; i < 9; ++i) {
    real up_to = splat(0.0f);
    UNROLL for (int j = 0; j < 9; ++j) up_to += values[j] <= values[i] ? weights[j] : splat(0.0f);
    middle = up_to >= 0.4999f * sum ? fmin(middle, values[i]) : middle;
  }
  real offset = splat(0.0f), near = splat(0.0f);
  UNROLL for (int i = 0; i < 9; ++i) {
    const real weight = fabs(values[i] - middle) < 0.999f ? weights[i] : splat(0.0f);
    offset += weight * (values[i] - middle), near += weight;
  }
  return middle + offset / near;
}

MATH_END
