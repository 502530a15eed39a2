// Bilinear sampling of a flow field, also from another pyramid level.
#pragma once

#include "cl_kernels/math/memory.h"
#include "cl_kernels/records/flow.h"

MATH_BEGIN

typedef struct {
  real u, v;
} Shift;

MATH real blend(real from, real to, real fraction) { return from + fraction * (to - from); }

/// The size of a pixel of level `from`, in pixels of level `to`.
MATH float level_scale(int from, int to) { return to_real(1 << from) / to_real(1 << to); }

/// The four pixels around a point, which is first clamped to the image.
typedef struct {
  whole upper_left, to_right, to_lower;
  real right_share, lower_share;
} BilinearCell;

MATH BilinearCell bilinear_cell(int width, int height, int pitch, real x, real y) {
  const real inside_x = clamp(x, 0.0f, to_real(width - 1)), inside_y = clamp(y, 0.0f, to_real(height - 1));
  const whole column = to_whole(inside_x), row = to_whole(inside_y);
  const whole none = column & 0;
  const BilinearCell at = {row * pitch + column, column + 1 < width ? none + 1 : none,
                           row + 1 < height ? none + pitch : none, inside_x - to_real(column),
                           inside_y - to_real(row)};
  return at;
}

/// The plane's numbers lie `step` floats apart.
MATH real sample_plane(GLOBAL const float* plane, int step, BilinearCell at) {
  const whole upper = at.upper_left * step, lower = (at.upper_left + at.to_lower) * step;
  const whole right = at.to_right * step;
  return blend(blend(gather(plane, upper), gather(plane, upper + right), at.right_share),
               blend(gather(plane, lower), gather(plane, lower + right), at.right_share), at.lower_share);
}

/// The flow at (x, y). Both position and result are in pixels of `level`.
MATH Shift field_at(GLOBAL const float* field, FieldLayout layout, int level, real x, real y) {
  const float scale = level_scale(layout.level, level), per_scale = level_scale(level, layout.level);
  const BilinearCell at =
      bilinear_cell(layout.width, layout.height, layout.pitch, x * per_scale, y * per_scale);
  const Shift shift = {scale * sample_plane(field, 1, at),
                       scale * sample_plane(field + layout.pitch * layout.height, 1, at)};
  return shift;
}

MATH FlowVector nearest_flow(GLOBAL const float* field, FieldLayout layout, int level, int x, int y) {
  const int column = min((max(x, 0) << level) >> layout.level, layout.width - 1);
  const int row = min((max(y, 0) << level) >> layout.level, layout.height - 1);
  const float scale = level_scale(layout.level, level);
  const FlowVector flow = {scale * field[row * layout.pitch + column],
                           scale * field[(layout.height + row) * layout.pitch + column]};
  return flow;
}

MATH whole lies_within(int width, int height, real x, real y) {
  const float last_x = to_real(width) - 0.5f, last_y = to_real(height) - 0.5f;
  return (x >= -0.5f) & (y >= -0.5f) & (x <= last_x) & (y <= last_y);
}

/// The forward-backward check of Sundaram, Brox and Keutzer. Its tolerance grows with the flow's length.
MATH whole is_consistent(Shift ahead, GLOBAL const float* backward, int width, int height, real x, real y) {
  const BilinearCell at = bilinear_cell(width, height, width, x + ahead.u, y + ahead.v);
  const real u = sample_plane(backward, 2, at), v = sample_plane(backward + 1, 2, at);
  const real missed = (ahead.u + u) * (ahead.u + u) + (ahead.v + v) * (ahead.v + v);
  const whole stays = lies_within(width, height, x + ahead.u, y + ahead.v);
  return stays & (missed < 0.5f + 0.01f * (ahead.u * ahead.u + ahead.v * ahead.v + u * u + v * v));
}

MATH_END
