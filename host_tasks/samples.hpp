// Loading and storing the channels of pixels, for the filters that take bytes and floats alike.
#pragma once

#include "cl_kernels/math/pixels.h"
#include "host_tasks/simd.hpp"

MATH_BEGIN

/// Stores the first `count` lanes.
MATH void store_samples(uchar* to, real values, int count) { store_bytes(to, rounded_byte(values), count); }

MATH void store_samples(float* to, real values, int count) { store_lanes(to, values, count); }

/// One channel of the first `count` of a vector of pixels. Other lanes may hold anything.
template <int Channels>
MATH real load_channel(const float* first, int count) {
  const whole pixels = lane_indices(0);
  return Channels == 1 ? load(first) : gather(first, pixels < count ? pixels * Channels : whole{});
}

template <int Channels>
MATH void store_channel(float* first, real values, int count) {
  if (Channels == 1) return store_samples(first, values, count);
  for (int lane = 0; lane < min(count, lanes); ++lane) first[lane * Channels] = values[lane];
}

MATH_END
