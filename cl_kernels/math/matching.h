// Squared distances between descriptors are integers below 2^24, so floats hold them exactly.
#pragma once

#include "cl_kernels/math/real.h"
#include "cl_kernels/records/features.h"

#define NO_DISTANCE 1e9f

MATH_BEGIN

typedef struct {
  float nearest, second;
  int index;
} Neighbours;

MATH Neighbours no_neighbours(void) {
  const Neighbours none = {NO_DISTANCE, NO_DISTANCE, 0};
  return none;
}

/// Two that tie for the nearest fail the ratio test, so it does not matter which is kept.
MATH Neighbours nearest_of_both(Neighbours a, Neighbours b) {
  const Neighbours both = {fmin(a.nearest, b.nearest),
                           fmin(fmax(a.nearest, b.nearest), fmin(a.second, b.second)),
                           b.nearest < a.nearest ? b.index : a.index};
  return both;
}

MATH int is_distinct(Neighbours found, float ratio2) {
  return found.second < 0.5f * NO_DISTANCE && found.nearest < ratio2 * found.second;
}

MATH Match match_of(int from, Neighbours found, float nearest_back) {
  const Match match = {from, found.index, to_whole(found.nearest), to_whole(found.second),
                       found.nearest == nearest_back};
  return match;
}

MATH float squared_length(GLOBAL const Descriptor* descriptor) {
  int sum = 0;
  for (int i = 0; i < descriptor_length; ++i) sum += descriptor->bins[i] * descriptor->bins[i];
  return to_real(sum);
}

MATH_END
