// Filters on float images of one or three channels. Values are on the scale of 8-bit grey levels, but are
// neither rounded nor clamped.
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

/// A bilinear sample of one channel; black outside the image.
MATH real sample_floats(GLOBAL const float* image, int width, int height, int channels, real x, real y) {
  real sum = splat(0.0f);
  UNROLL for (int i = 0; i < 4; ++i) {
    const BilinearTap tap = bilinear_tap(width, height, x, y, i);
    sum += tap.weight > 0.0f ? tap.weight * gather(image, tap.pixel * channels) : splat(0.0f);
  }
  return sum;
}

/// The magnitude of the Sobel gradient, or of one of its components, from a 3x3 neighbourhood row by row.
MATH real float_gradient(const real* p, int part) {
  const real x = p[2] - p[0] + 2.0f * (p[5] - p[3]) + p[8] - p[6];
  const real y = p[6] - p[0] + 2.0f * (p[7] - p[1]) + p[8] - p[2];
  return part == gradient_x ? fabs(x) : part == gradient_y ? fabs(y) : quick_sqrt(x * x + y * y);
}

/// How much histogram equalisation adds to a grey. `edges` holds the output for each bin's lower edge, and
/// for the last bin's upper edge. Interpolating between them keeps the greys within a bin distinct.
MATH real equalising_step(GLOBAL const float* edges, real grey) {
  const real place = clamp(grey + 0.5f, 0.0f, 255.999f);
  const whole level = to_whole(place);
  const real lower = gather(edges, level);
  return lower + (place - to_real(level)) * (gather(edges, level + 1) - lower) - grey;
}

MATH_END
