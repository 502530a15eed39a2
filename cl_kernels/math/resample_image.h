// Resampling an image: resizing, warping, remapping and undistortion.
#pragma once

#include "cl_kernels/math/homography.h"
#include "cl_kernels/math/pixels.h"
#include "cl_kernels/math/projection.h"

MATH_BEGIN

/// The interval of the source that an output pixel averages: the pixel's own area when shrinking, and else
/// one source pixel around its centre, which gives linear interpolation.
typedef struct {
  int first, count;
  float begin, end;  ///< Relative to `first`.
} Footprint;

MATH Footprint footprint_of(int pixel, int to_length, int from_length) {
  // Positions are integers in units of 1 / (2 * to_length) source pixels, which keeps them exact.
  const int unit = 2 * to_length, middle = (2 * pixel + 1) * from_length, reach = max(from_length, to_length);
  const int begin = max(middle - reach, 0), end = min(middle + reach, unit * from_length);
  const int first = begin / unit;
  const Footprint footprint = {first, (end - 1) / unit - first + 1,
                               to_real(begin - first * unit) / to_real(unit),
                               to_real(end - first * unit) / to_real(unit)};
  return footprint;
}

MATH float tap_weight(Footprint f, int tap) {
  return (fmin(f.end, to_real(tap + 1)) - fmax(f.begin, to_real(tap))) / (f.end - f.begin);
}

/// One of the four pixels around a point. Beyond the image it has no weight.
typedef struct {
  whole pixel;
  real weight;
} BilinearTap;

MATH BilinearTap bilinear_tap(int width, int height, real x, real y, int i) {
  const real right = clamp(x + 1.0f, 0.0f, to_real(width + 1)),
             down = clamp(y + 1.0f, 0.0f, to_real(height + 1));
  const whole column = to_whole(right), row = to_whole(down);
  const real right_share = right - to_real(column), lower_share = down - to_real(row);
  const whole tap_x = column - 1 + i % 2, tap_y = row - 1 + i / 2;
  const whole exists = (tap_x >= 0) & (tap_y >= 0) & (tap_x < width) & (tap_y < height);
  const real weight = (i % 2 ? right_share : 1.0f - right_share) * (i / 2 ? lower_share : 1.0f - lower_share);
  const BilinearTap tap = {exists ? tap_y * width + tap_x : row & 0, exists ? weight : splat(0.0f)};
  return tap;
}

/// Bilinear, and black beyond the image.
MATH whole sample_pixel(GLOBAL const uchar* image, int width, int height, int channels, real x, real y) {
  real sums[3] = {splat(0.0f), splat(0.0f), splat(0.0f)};
  UNROLL for (int i = 0; i < 4; ++i) {
    const BilinearTap tap = bilinear_tap(width, height, x, y, i);
    const whole pixel = gather_pixel(image, tap.pixel, channels);
    UNROLL for (int c = 0; c < channels; ++c) sums[c] += tap.weight * channel_of(pixel, c);
  }
  whole pixel = rounded_byte(sums[0]);
  UNROLL for (int c = 1; c < channels; ++c) pixel |= rounded_byte(sums[c]) << 8 * c;
  return pixel;
}

/// Maps a pixel of the undistorted image into the real one; to a point outside it where the lens model fails.
MATH Pixel distorted_pixel(GLOBAL const Camera* camera, real x, real y) {
  const real down = (y - camera->cy) * (1.0f / camera->fy);
  const real right = (x - camera->cx - camera->skew * down) * (1.0f / camera->fx);
  Pixel pixel = pixel_of(camera, vec3(right, down, splat(1.0f)));
  pixel.x = pixel.valid ? pixel.x : splat(-2.0f);
  return pixel;
}

/// The position in the source of an output pixel; outside the image if the map gives none.
MATH Pixel warped_pixel(Homography source_from_output, real x, real y) {
  const SamplePoint at = warp_point(source_from_output, x, y);
  const whole is_finite = fabs(at.x) + fabs(at.y) < 1e9f;
  const Pixel pixel = {is_finite ? at.x : splat(-2.0f), is_finite ? at.y : splat(-2.0f)};
  return pixel;
}

MATH_END
