// Grey and colour pixels alike: a word with one channel or three in its lowest bytes, blue first.
#pragma once

#include "cl_kernels/math/memory.h"
#include "cl_kernels/records/filters.h"

MATH_BEGIN

MATH real channel_of(whole pixel, int channel) { return to_real(pixel >> 8 * channel & 255); }

MATH whole rounded_byte(real value) { return to_whole(clamp(value + 0.5f, 0.0f, 255.0f)); }

MATH whole gather_pixel(GLOBAL const uchar* image, whole index, int channels) {
#ifdef MAREY_LANES
  return gather_four_bytes(image, index * channels);
#else
  GLOBAL const uchar* at = image + index * channels;
  return channels == 1 ? at[0] : at[0] | at[1] << 8 | at[2] << 16;
#endif
}

#ifdef __OPENCL_C_VERSION__
MATH void store_pixel(global uchar* image, int index, int channels, int pixel) {
  UNROLL for (int c = 0; c < channels; ++c) image[index * channels + c] = pixel >> 8 * c;
}
#endif

/// The luma of BT.601, rounded as OpenCV does.
MATH whole grey_of(whole pixel, int channels) {
  if (channels == 1) return pixel & 255;
  return (3735 * (pixel & 255) + 19235 * (pixel >> 8 & 255) + 9798 * (pixel >> 16 & 255) + 16384) >> 15;
}

/// Histogram equalisation of one level. `darkest` is the number of pixels at the darkest level that occurs.
MATH int equalised_level(int level, int up_to_level, int darkest, int pixels) {
  if (darkest == pixels) return level;
  const ulong others = pixels - darkest;
  return (int)((510 * (ulong)max(up_to_level - darkest, 0) + others) / (2 * others));
}

/// Changes a pixel's grey from `from` to `to`. All channels move by the same amount, which keeps the chroma.
MATH whole with_levels(whole pixel, whole from, whole to, int channels) {
  if (channels == 1) return to;
  whole moved = pixel & 0;
  UNROLL for (int c = 0; c < channels; ++c) moved |= rounded_byte(channel_of(pixel, c) + to_real(to - from))
                                                     << 8 * c;
  return moved;
}

MATH_END
