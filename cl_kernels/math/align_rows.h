// Undoing a small shift, roll and zoom of an image.
#pragma once

#include "cl_kernels/math/pixels.h"
#include "cl_kernels/records/volume.h"

MATH_BEGIN

MATH int is_aligned(RowOffset offset) {
  return offset.shift == 0.0f && offset.roll == 0.0f && offset.zoom == 0.0f;
}

/// Catmull and Rom's cubic through four samples, at `t` between the middle two.
MATH real catmull_rom(const real* samples, real t) {
  const real slope = samples[2] - samples[0];
  const real square = 2.0f * samples[0] - 5.0f * samples[1] + 4.0f * samples[2] - samples[3];
  const real cube = 3.0f * (samples[1] - samples[2]) + samples[3] - samples[0];
  return samples[1] + 0.5f * t * (slope + t * (square + t * cube));
}

/// A sub-pixel position in the source image, clamped to it.
typedef struct {
  whole column, row;
  real right, down;  ///< The fractional parts of x and y.
} RowSource;

MATH RowSource row_source(int width, int height, RowOffset offset, real x, real y) {
  const float last_x = to_real(width - 1), last_y = to_real(height - 1);
  const real u = x - 0.5f * last_x, v = y - 0.5f * last_y;
  const real from_x = clamp(x - offset.roll * v + offset.zoom * u, 0.0f, last_x);
  const real from_y = clamp(y + offset.shift + offset.roll * u + offset.zoom * v, 0.0f, last_y);
  const whole column = to_whole(from_x), row = to_whole(from_y);
  const RowSource source = {column, row, from_x - to_real(column), from_y - to_real(row)};
  return source;
}

MATH whole cubic_pixel(GLOBAL const uchar* image, int width, int height, RowSource source) {
  const whole column = source.column;

  // One load takes a row's four taps. At the sides, those beyond the image are replaced.
  real rows[4];
  UNROLL for (int j = 0; j < 4; ++j) {
    const whole start = to_whole(clamp(to_real(source.row + (j - 1)), 0.0f, to_real(height - 1))) * width;
    const whole loaded = gather_four_bytes(image, start + (column > 0 ? column - 1 : column));
    const whole four = column > 0 ? loaded : (loaded & 0xffffff) << 8 | (loaded & 255);
    real taps[4];
    UNROLL for (int i = 0; i < 4; ++i) taps[i] = channel_of(four, i);
    taps[2] = column + 1 < width ? taps[2] : taps[1];
    taps[3] = column + 2 < width ? taps[3] : taps[2];
    rows[j] = catmull_rom(taps, source.right);
  }
  return rounded_byte(catmull_rom(rows, source.down));
}

MATH_END
