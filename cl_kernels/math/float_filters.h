// Filters on deep images. Their pixels are floats, one or three, on the scale of grey levels but neither
// rounded nor bounded.
#pragma once

#include "cl_kernels/math/neighbours.h"
#include "cl_kernels/math/resample_image.h"

MATH_BEGIN

/// The luma of BT.601.
MATH real float_grey(GLOBAL const float* image, whole pixel, int channels) {
  if (channels == 1) return gather(image, pixel);
  return 0.114f * gather(image, 3 * pixel) + 0.587f * gather(image, 3 * pixel + 1) +
         0.299f * gather(image, 3 * pixel + 2);
}

/// One channel, bilinear, and black beyond the image.
MATH real float_from(GLOBAL const float* image, int width, int height, int channels, real x, real y) {
  real sum = splat(0.0f);
  UNROLL for (int i = 0; i < 4; ++i) {
    const BilinearTap tap = bilinear_tap(width, height, x, y, i);
    sum += tap.weight > 0.0f ? tap.weight * gather(image, tap.pixel * channels) : splat(0.0f);
  }
  return sum;
}

/// The length of Sobel's gradient, or the size of one of its parts, from a 3x3 neighbourhood row by row.
MATH real float_gradient(const real* p, int part) {
  const real x = p[2] - p[0] + 2.0f * (p[5] - p[3]) + p[8] - p[6];
  const real y = p[6] - p[0] + 2.0f * (p[7] - p[1]) + p[8] - p[2];
  return part == gradient_x ? fabs(x) : part == gradient_y ? fabs(y) : quick_sqrt(x * x + y * y);
}

/// By how much equalising moves a grey. `edges` has what becomes of each level's lower edge, and of the last
/// one's upper. In between it is linear, which keeps the greys within a level apart.
MATH real equalising_step(GLOBAL const float* edges, real grey) {
  const real place = clamp(grey + 0.5f, 0.0f, 255.999f);
  const whole level = to_whole(place);
  const real lower = gather(edges, level);
  return lower + (place - to_real(level)) * (gather(edges, level + 1) - lower) - grey;
}

MATH_END
