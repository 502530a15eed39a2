// Soft silhouettes from a frame and a picture of the empty scene.
//
// A pixel is a word with blue in its lowest byte. A background's highest byte is its slack: how much
// more that pixel may differ, because it lies on an edge or flickers.
#pragma once

#include "cl_kernels/math/space.h"
#include "cl_kernels/records/studio.h"

MATH_BEGIN

/// Exposure is the median over a grid of samples, so the subject may fill up to half of the frame.
enum { exposure_side = 64, exposure_samples = exposure_side * exposure_side, exposure_bins = 1024 };

/// Added to every channel, so that ratios are stable in dark areas.
enum { dark_level = 4 };

MATH int exposure_sample(ImagePlace image, int sample) {
  const int x = (2 * (sample % exposure_side) + 1) * image.width / (2 * exposure_side);
  const int y = (2 * (sample / exposure_side) + 1) * image.height / (2 * exposure_side);
  return image.offset + y * image.width + x;
}

/// The bins hold gain / (1 + gain), which covers every gain and is finest where it is small.
MATH int gain_bin(int now, int background) {
  return ((now + dark_level) * 2 * exposure_bins / (now + background + 2 * dark_level) + 1) / 2;
}
MATH float gain_of_bin(int bin) { return to_real(bin) / to_real(exposure_bins - bin); }

MATH int noise_bin(int now, int background, float gain) {
  const float expected = clamp(gain * to_real(background + dark_level) - to_real(dark_level), 0.0f, 255.0f);
  return to_whole(4.0f * fabs(to_real(now) - expected) + 0.5f);
}
MATH float noise_of_bin(int bin) { return 0.25f * to_real(bin); }

MATH Vec3 channels_of(whole pixel) {
  return vec3(to_real(pixel & 255), to_real(pixel >> 8 & 255), to_real(pixel >> 16 & 255));
}

/// A background that was clipped to white may really be brighter by any amount.
MATH real expected_channel(real now, real background, float gain) {
  const real scaled = clamp(gain * (background + to_real(dark_level)) - to_real(dark_level), 0.0f, 255.0f);
  return background >= 250.0f ? fmax(now, scaled) : scaled;
}

typedef struct {
  Vec3 expected, change;
  real slack;
} PixelChange;

MATH PixelChange pixel_change(whole pixel, whole background, Exposure exposure) {
  const Vec3 now = channels_of(pixel), stored = channels_of(background);
  const Vec3 expected = vec3(expected_channel(now.x, stored.x, exposure.gain[0]),
                             expected_channel(now.y, stored.y, exposure.gain[1]),
                             expected_channel(now.z, stored.z, exposure.gain[2]));
  const PixelChange changed = {expected, minus(now, expected), to_real(background >> 24 & 255)};
  return changed;
}

/// Compression removes a sensor's noise and leaves errors of its own, so the measured noise has a floor.
MATH real hue_threshold(PixelChange p, Exposure exposure) {
  return 4.5f * fmax(exposure.noise, 2.0f) + 0.5f * p.slack;
}

/// Evidence rises from none to full between these multiples of a threshold.
#define RAMP_START 0.65f
#define RAMP_END 1.35f

MATH real ramp(real change, real threshold) {
  return clamp((change * quick_recip(threshold) - RAMP_START) * (1.0f / (RAMP_END - RAMP_START)), 0.0f, 1.0f);
}

/// A quick test that settles most pixels: where it is false, `foreground_of` is 0.
MATH whole may_be_foreground(PixelChange p, Exposure exposure) {
  const real min_change = RAMP_START * hue_threshold(p, exposure);
  return dot3(p.change, p.change) > min_change * min_change;
}

/// A darker pixel of the same hue is either shadow or clothing of that hue. It gets the value at which the
/// span cost is neutral: covering it neither helps nor hurts.
#define SHADOW_VALUE 0.36f
#define DEEPEST_SHADOW 0.4f

/// The foreground value, from 0 to 255. The change is split into brightness, along the background's colour,
/// and hue, across it.
MATH whole foreground_of(PixelChange p, Exposure exposure) {
  const real dark = splat(to_real(dark_level));
  const Vec3 colour = plus(p.expected, vec3(dark, dark, dark));
  const real per_brightness = quick_rsqrt(dot3(colour, colour));
  const real along = dot3(p.change, colour) * per_brightness;
  const real across = quick_sqrt(fmax(dot3(p.change, p.change) - along * along, splat(0.0f)));
  const real threshold = hue_threshold(p, exposure);

  const real by_hue = ramp(across, threshold + 0.05f * fabs(along));
  const real by_brightness =
      ramp(fabs(along), 1.8f * threshold + p.slack + 0.03f * quick_recip(per_brightness));
  const real unlike_shadow =
      clamp(SHADOW_VALUE + 5.0f * (-along * per_brightness - DEEPEST_SHADOW), SHADOW_VALUE, 1.0f);
  return to_whole(255.0f * fmax(by_hue, along > 0.0f ? by_brightness : by_brightness * unlike_shadow) + 0.5f);
}

/// The contrast with the background, from 0 to 255. It is mostly luma, since video compression smears hue.
MATH whole contrast_of(PixelChange p) {
  const real luma = 0.114f * p.change.x + 0.587f * p.change.y + 0.299f * p.change.z;
  return to_whole(
      fmin(0.8f * fabs(luma) + 0.15f * quick_sqrt(dot3(p.change, p.change)) + 0.5f, splat(255.0f)));
}

enum { trim_radius = 2 };

/// Whether all rows of a pixel's neighbourhood are in the image. Wrapping around a row's end is harmless.
MATH whole has_neighbours(ImagePlace image, whole at) {
  const int margin = trim_radius * (image.width + 1);
  return (at >= image.offset + margin) & (at < image.offset + image.width * image.height - margin);
}

/// A threshold just above the noise includes the whole of a blurred edge, and fattens the subject. So near
/// the background, a pixel is kept only if it has about half of the highest contrast in its neighbourhood.
MATH whole trimmed_value(real value, real contrast, real min_value, real max_contrast) {
  const real weight = clamp(2.5f * contrast * quick_recip(max_contrast + 0.01f) - 0.5f, 0.0f, 1.0f);
  return to_whole(fmax(value * weight, min_value) + 0.5f);
}

MATH_END
