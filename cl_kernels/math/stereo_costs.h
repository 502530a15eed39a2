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

// The terms of `gradient_cost`: census, the two gradients, and a grey level that is far off. Their sum is
// capped too, so that a pixel of another surface weighs little in a window.
enum { slope_down_cap = 5, grey_slack = 8, far_grey_cap = 2, term_cap = 18 };

/// Maps an image's grey levels to those of the other, if that has clearly more contrast.
typedef struct {
  float gain, offset;
} Tone;

enum { tone_side = 64, tone_samples = tone_side * tone_side };

MATH int tone_sample(int width, int height, int sample) {
  return (2 * (sample / tone_side) + 1) * height / (2 * tone_side) * width +
         (2 * (sample % tone_side) + 1) * width / (2 * tone_side);
}

/// From the sum and the sum of squares of each image's samples. The two cameras do not see quite the same, so
/// a tenth more contrast means nothing.
MATH Tone tone_of(const int* own, const int* other) {
  const float mean = to_real(own[0]) / to_real(tone_samples),
              other_mean = to_real(other[0]) / to_real(tone_samples);
  const float gain = fmin(sqrt((to_real(other[1]) / to_real(tone_samples) - other_mean * other_mean + 1.0f) /
                               (to_real(own[1]) / to_real(tone_samples) - mean * mean + 1.0f)),
                          16.0f);
  const float share = clamp(10.0f * (gain - 1.1f), 0.0f, 1.0f);
  const Tone tone = {1.0f + share * (gain - 1.0f), share * (other_mean - gain * mean)};
  return tone;
}

/// Sobel's sum as a byte. The factor keeps small sums away from the points at which they are rounded up.
MATH whole toned_slope(whole sobel, Tone tone) {
  return to_whole(clamp(0.703125f * tone.gain * to_real(sobel) + 128.5f, 0.0f, 255.0f));
}

/// `signature_of` for `gradient_cost`. The gradient down the columns has no room in it.
MATH whole toned_signature(const whole* window, Tone tone, whole* slope_down) {
  const whole across = (window[8] + 2 * window[13] + window[18]) - (window[6] + 2 * window[11] + window[16]);
  const whole down = (window[16] + 2 * window[17] + window[18]) - (window[6] + 2 * window[7] + window[8]);
  const whole grey = to_whole(clamp(tone.gain * to_real(window[12]) + tone.offset + 0.5f, 0.0f, 255.0f));
  *slope_down = toned_slope(down, tone);
  return (signature_of(window) & 0xffff) | grey << 16 | toned_slope(across, tone) << 24;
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
