#define GROUP 256
#define BINS_EACH (1024 / GROUP)
#include "cl_kernels/group/histogram.h"
#include "cl_kernels/math/foreground.h"
#include "cl_kernels/math/pixels.h"
#include "cl_kernels/math/triples.h"

#define SAMPLES_EACH (exposure_samples / GROUP)

// A group measures one view.
kernel_of(GROUP, 1) void measure_exposure(global const uchar* colour, global const int* backgrounds,
                                          global const ImagePlace* images, global Exposure* exposures) {
  local int histograms[3][exposure_bins], medians[4], scratch[SCAN_SCRATCH];
  const ImagePlace image = images[group_index(0)];
  for (int i = get_local_id(0); i < exposure_bins; i += GROUP)
    histograms[0][i] = histograms[1][i] = histograms[2][i] = 0;
  SYNC();

  // The samples lie far apart, so all loads start before any is needed.
  int now[SAMPLES_EACH], empty[SAMPLES_EACH];
  UNROLL for (int i = 0; i < SAMPLES_EACH; ++i) {
    const size_t at = exposure_sample(image, i * GROUP + get_local_id(0));
    now[i] = gather_pixel(colour + 3 * at, 0, 3);
    empty[i] = backgrounds[at];
  }
  UNROLL for (int i = 0; i < SAMPLES_EACH; ++i) {
    UNROLL for (int c = 0; c < 3; ++c)
        atomic_inc(&histograms[c][gain_bin(now[i] >> 8 * c & 255, empty[i] >> 8 * c & 255)]);
  }
  Exposure exposure;
  UNROLL for (int c = 0; c < 3; ++c) {
    find_median(histograms[c], medians + c, scratch);
    exposure.gain[c] = gain_of_bin(medians[c]);
  }

  UNROLL for (int i = 0; i < SAMPLES_EACH; ++i) {
    int bin = 0;
    UNROLL for (int c = 0; c < 3; ++c) {
      bin = max(bin, noise_bin(now[i] >> 8 * c & 255, empty[i] >> 8 * c & 255, exposure.gain[c]));
    }
    atomic_inc(&histograms[0][bin]);
  }
  find_median(histograms[0], medians + 3, scratch);
  exposure.noise = noise_of_bin(medians[3]);
  if (get_local_id(0) == 0) exposures[group_index(0)] = exposure;
}

/// A pixel's foreground value and its contrast.
MATH uint2 value_of(int pixel, int background, Exposure exposure, int exists) {
  const PixelChange change = pixel_change(pixel, background, exposure);
  if (!exists || !may_be_foreground(change, exposure)) return 0;
  return (uint2)(foreground_of(change, exposure), contrast_of(change));
}

// An item takes four pixels of one view, which are three whole words.
kernel void compare_pixels(global const uint* colour, global const int4* backgrounds,
                           global const ImagePlace* images, global const Exposure* exposures,
                           global uint* values, global uint* contrasts) {
  const ImagePlace image = images[get_global_id(1)];
  const Exposure exposure = exposures[get_global_id(1)];
  const int at = image.offset / 4 + get_global_id(0);
  if (4 * at >= image.end) return;
  const int left = image.width * image.height - 4 * (int)get_global_id(0);
  const int4 pixels = unpack_triples(vload3(at, colour));
  const int4 background = backgrounds[at];
  const uint2 both = value_of(pixels.x, background.x, exposure, left > 0) |
                     value_of(pixels.y, background.y, exposure, left > 1) << 8 |
                     value_of(pixels.z, background.z, exposure, left > 2) << 16 |
                     value_of(pixels.w, background.w, exposure, left > 3) << 24;
  values[at] = both.x;
  contrasts[at] = both.y;
}

MATH uint trimmed_pixel(global const uchar* values, global const uchar* contrasts, ImagePlace image, int at) {
  if (values[at] == 0 || !has_neighbours(image, at)) return values[at];
  int min_value = 255, max_contrast = 0;
  UNROLL for (int y = -trim_radius; y <= trim_radius; ++y) {
    UNROLL for (int x = -trim_radius; x <= trim_radius; ++x) {
      min_value = min(min_value, (int)values[at + y * image.width + x]);
      max_contrast = max(max_contrast, (int)contrasts[at + y * image.width + x]);
    }
  }
  return trimmed_value(values[at], contrasts[at], min_value, max_contrast);
}

// An item takes four pixels here too. Nearly all are background, and are skipped.
kernel void trim_rims(global const uchar* values, global const uchar* contrasts,
                      global const ImagePlace* images, global uint* out) {
  const ImagePlace image = images[get_global_id(1)];
  const int at = image.offset / 4 + get_global_id(0);
  if (4 * at >= image.end) return;
  uint word = 0;
  if (((global const uint*)values)[at] != 0) {
    for (int i = 0; i < 4; ++i) word |= trimmed_pixel(values, contrasts, image, 4 * at + i) << 8 * i;
  }
  out[at] = word;
}
