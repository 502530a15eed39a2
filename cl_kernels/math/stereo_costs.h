// Matching costs for a rectified stereo pair.
#pragma once

#include "cl_kernels/math/memory.h"
#include "cl_kernels/records/volume.h"

MATH_BEGIN

enum { max_stereo_radius = 7, grey_cap = 8, gradient_cap = 6, sad_cap = 30 };

/// From five rows of five pixels: 14 bits of census, then the grey level and the gradient in the upper bytes.
/// The census skips every other column, since sensors give odd and even ones slightly different gains.
MATH whole signature_of(const whole* window) {
  whole bits = window[12] & 0;
  UNROLL for (int i = 0; i < 15; ++i) {
    if (i != 7) bits = 2 * bits + ((window[i / 3 * 5 + i % 3 * 2] < window[12]) & 1);
  }
  const whole sobel = (window[8] + 2 * window[13] + window[18]) - (window[6] + 2 * window[11] + window[16]);
  return bits | window[12] << 16 | to_whole(clamp(0.5f * to_real(sobel) + 128.0f, 0.0f, 255.0f)) << 24;
}

/// A window's cost is its sum of terms times this multiplier, divided by 512.
MATH int cost_multiplier(StereoCost cost) {
  const int pixels = (2 * cost.radius + 1) * (2 * cost.radius + 1);
  return (512 * cost.gain + pixels / 2) / pixels;
}

// Correlation works on grey levels minus 128, whose sums over the largest window fit 32 bits.

/// The inverse standard deviation, up to a factor. Finite for a flat window, whose correlation is then 0.
MATH real inverse_spread(whole sum, whole sum_of_squares, int pixels) {
  return quick_rsqrt(to_real(pixels * sum_of_squares - sum * sum) + 0.25f * to_real(pixels * pixels));
}

MATH whole correlation_cost(whole products, whole left_sum, whole right_sum, real inverse_spreads,
                            StereoCost cost) {
  const int pixels = (2 * cost.radius + 1) * (2 * cost.radius + 1);
  const real correlation = to_real(pixels * products - left_sum * right_sum) * inverse_spreads;
  return to_whole(clamp(1.0f - correlation, 0.0f, 1.0f) * to_real(32 * cost.gain) + 0.5f);
}

MATH_END
