// Sobel's gradient, and the weighted neighbours of the bilateral filter and of anisotropic diffusion.
#pragma once

#include "cl_kernels/math/pixels.h"
#include "cl_kernels/math/pyramid.h"

MATH_BEGIN

/// From a 3x3 neighbourhood, row by row.
MATH Gradient sobel_of(const int* p) {
  const Gradient gradient = {(short)(p[2] - p[0] + 2 * (p[5] - p[3]) + p[8] - p[6]),
                             (short)(p[6] - p[0] + 2 * (p[7] - p[1]) + p[8] - p[2])};
  return gradient;
}

/// One component or the magnitude, as a byte. `both` is a `Gradient` packed into one word.
MATH whole gradient_byte(whole both, int part) {
  const real x = to_real(((both & 0xffff) ^ 0x8000) - 0x8000), y = to_real(both >> 16);
  return rounded_byte(part == gradient_x   ? fabs(x)
                      : part == gradient_y ? fabs(y)
                                           : quick_sqrt(x * x + y * y));
}

/// 2^x for x <= 0, with a relative error under 1/5000.
MATH real power_of_two(real x) {
#ifdef __OPENCL_C_VERSION__
  return native_exp2(x);
#else
  const real lifted = fmax(x, splat(-60.0f)) + 127.0f;
  const whole exponent = to_whole(lifted);
  const real t = lifted - to_real(exponent);
  return real_of_bits(word(exponent << 23)) * (1.0f + t * (0.695502f + t * (0.226270f + t * 0.078024f)));
#endif
}

MATH int border_index(NeighbourRule rule, int i, int length) {
  return rule.mirrors ? mirror(i, length) : clamp(i, 0, length - 1);
}

typedef struct {
  real differences[3];
  real weight;
} NeighbourSums;

MATH NeighbourSums with_neighbour(NeighbourSums sums, const real* own, const real* other, int channels,
                                  int distance2, NeighbourRule rule) {
  real apart = splat(0.0f);
  UNROLL for (int c = 0; c < channels; ++c) apart += fabs(other[c] - own[c]);
  const real weight =
      power_of_two(rule.per_difference2 * apart * apart + rule.per_distance2 * to_real(distance2));
  UNROLL for (int c = 0; c < channels; ++c) sums.differences[c] += weight * (other[c] - own[c]);
  sums.weight += weight;
  return sums;
}

/// The share of the weighted differences that a pixel takes. The sums leave the pixel itself out.
MATH real neighbours_share(NeighbourSums sums, NeighbourRule rule) {
  return rule.rate > 0.0f ? splat(rule.rate) : quick_recip(1.0f + sums.weight);
}

MATH whole smoothed_pixel(NeighbourSums sums, const real* own, int channels, NeighbourRule rule) {
  const real share = neighbours_share(sums, rule);
  whole pixel = rounded_byte(own[0] + share * sums.differences[0]);
  UNROLL for (int c = 1; c < channels; ++c) pixel |= rounded_byte(own[c] + share * sums.differences[c])
                                                     << 8 * c;
  return pixel;
}

MATH_END
