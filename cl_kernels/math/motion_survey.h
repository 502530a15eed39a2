// Surveys a frame's motion: its black bars, the scenery that parallax moves, and how fast things go and
// where.
#pragma once

#include "cl_kernels/math/camera_warp.h"
#include "cl_kernels/math/flow_field.h"
#include "cl_kernels/math/patch_lanes.h"
#include "cl_kernels/math/pyramid.h"
#include "cl_kernels/records/moving_objects.h"

MATH_BEGIN

/// One frame's cells and what is known of their motion. The flow leads into the previous frame.
typedef struct {
  PyramidLevel cells;
  int level;
  Homography back;
  GLOBAL const float* field;
  FieldLayout layout;
  GLOBAL const int* last_mask;
} MovingCells;

/// Where a cell was, by the camera's motion and by the flow.
typedef struct {
  SamplePoint by_camera, by_flow;
} CellOrigins;

MATH CellOrigins origins_of(MovingCells moving, real x, real y) {
  const Shift flow = field_at(moving.field, moving.layout, moving.level, x, y);
  const CellOrigins origins = {warp_point(moving.back, x, y), {x + flow.u, y + flow.v}};
  return origins;
}

MATH Shift own_motion(CellOrigins origins) {
  const Shift own = {origins.by_flow.x - origins.by_camera.x, origins.by_flow.y - origins.by_camera.y};
  return own;
}

MATH whole was_object_at(MovingCells moving, SamplePoint at) {
  return mask_bit_near(moving.last_mask, moving.cells, at);
}

// Bars are found on lines of 16 cells, from each side inwards.

enum { bar_grey = 20, max_bar_lines = 256 };

MATH int bar_lines(PyramidLevel cells, int side) {
  return min(2 * (side < 2 ? cells.width : cells.height) / 5, (int)max_bar_lines);
}

/// How many of a line's cells are not black.
MATH int lit_cells(GLOBAL const uchar* image, PyramidLevel cells, int side, int depth) {
  const int length = side < 2 ? cells.height : cells.width,
            line = side % 2 ? (side < 2 ? cells.width : cells.height) - 1 - depth : depth;
  int lit = 0;
  UNROLL for (int i = 0; i < 16; ++i) {
    const int along = (2 * i + 1) * length / 32;
    lit +=
        image[cells.offset + (side < 2 ? along * cells.width + line : line * cells.width + along)] > bar_grey;
  }
  return lit;
}

/// From the lit cells of a line and of the opposite side's. A subtitle lights a few, on one side.
MATH int is_picture_line(int lit, int opposite) { return lit > 8 || (lit > 0 && opposite > 0); }

/// From a side's first line of the picture. A bar has a twin or a sharp edge, which the night sky has not.
/// Under a still camera it does no harm. Its blurred edge belongs to it.
MATH int bar_depth(GLOBAL const uchar* image, MovingCells moving, int side, int first) {
  const int before = max(first - 2, 0);
  const SamplePoint centre = {splat(0.5f * to_real(moving.cells.width)),
                              splat(0.5f * to_real(moving.cells.height))};
  const SamplePoint from = warp_point(moving.back, centre.x, centre.y);
  if (first == 0 || first >= bar_lines(moving.cells, side) ||
      FIRST_LANE(fabs(from.x - centre.x) + fabs(from.y - centre.y)) < 0.02f)
    return 0;
  const int has_twin = lit_cells(image, moving.cells, side ^ 1, before) == 0;
  return lit_cells(image, moving.cells, side, before) == 0 &&
                 (has_twin || lit_cells(image, moving.cells, side, first + 1) >= 12)
             ? first + 2
             : 0;
}

/// How far a point lies within the picture, inside any bars.
MATH real depth_in_picture(Bars bars, PyramidLevel cells, real x, real y) {
  return 0.5f + fmin(fmin(x - to_real(bars.depths[0]), to_real(cells.width - 1 - bars.depths[1]) - x),
                     fmin(y - to_real(bars.depths[2]), to_real(cells.height - 1 - bars.depths[3]) - y));
}

// Six layers lie along the top and the bottom each, and three along each side. Each looks at 32 points over
// half of its side.

enum { layer_points = 32 };

MATH SamplePoint layer_point(int layer, real offset, PyramidLevel cells, Bars bars) {
  const int side = layer < 12 ? layer / 6 : layer / 3 - 2, count = side < 2 ? 6 : 3;
  const real along = clamp((to_real(layer % count) + 0.5f) / to_real(count) + offset, 0.0f, 1.0f);
  const real across = splat(side % 2 ? 0.985f : 0.015f);
  const int* depths = bars.depths;
  const SamplePoint at = {
      to_real(depths[0]) + (side < 2 ? along : across) * to_real(cells.width - 1 - depths[0] - depths[1]),
      to_real(depths[2]) + (side < 2 ? across : along) * to_real(cells.height - 1 - depths[2] - depths[3])};
  return at;
}

/// An object that is known is no scenery, so it counts as following the camera.
MATH Shift layer_sample(MovingCells moving, int layer, whole point, Bars bars) {
  const SamplePoint at = layer_point(layer, (to_real(point) - 15.5f) * (1.0f / 64), moving.cells, bars);
  const CellOrigins origins = origins_of(moving, at.x, at.y);
  const Shift own = own_motion(origins);
  const whole is_object = was_object_at(moving, origins.by_flow);
  const Shift scenery = {is_object ? splat(0.0f) : own.u, is_object ? splat(0.0f) : own.v};
  return scenery;
}

MATH int moves_with(float u, float v, float median_u, float median_v) {
  return sqrt((u - median_u) * (u - median_u) + (v - median_v) * (v - median_v)) <
         0.1f + 0.25f * sqrt(median_u * median_u + median_v * median_v);
}

/// A layer must be rigid, as water is not. And a camera that stands still sees no parallax.
MATH BorderLayer border_layer(int layer, float u, float v, int agreeing, MovingCells moving, Bars bars) {
  const SamplePoint at = layer_point(layer, splat(0.0f), moving.cells, bars),
                    from = warp_point(moving.back, at.x, at.y);
  const float camera = FIRST_LANE(fabs(from.x - at.x) + fabs(from.y - at.y)), speed = sqrt(u * u + v * v);
  const BorderLayer found = {FIRST_LANE(at.x), FIRST_LANE(at.y), u, v,
                             agreeing >= 14 && speed > 0.1f && camera > 0.1f ? speed : 0.0f};
  return found;
}

/// How fast a cell moves against the camera's background, or against a layer near it if that is slower.
MATH real unexplained_speed(Shift own, real x, real y, const BorderLayer* layers, PyramidLevel cells) {
  const float per_side2 = 0.45f / to_real(min(cells.width, cells.height) * min(cells.width, cells.height));
  real speed = quick_sqrt(own.u * own.u + own.v * own.v);
  UNROLL for (int i = 0; i < border_layers; ++i) {
    const BorderLayer layer = layers[i];
    if (layer.speed == 0.0f) continue;
    const real u = own.u - layer.u, v = own.v - layer.v,
               far2 = (x - layer.x) * (x - layer.x) + (y - layer.y) * (y - layer.y);
    speed = fmin(speed, fmax(quick_sqrt(u * u + v * v) - 0.1f * layer.speed, splat(0.0f)) +
                            layer.speed * per_side2 * far2);
  }
  return speed;
}

// There are 20 tiles along the longer side, and 12 along the other.

enum { motion_tiles = 240 };

MATH int tiles_across(PyramidLevel cells) { return cells.width >= cells.height ? 20 : 12; }

/// Sums over a tile's 4x4 points, with lengths in 1/256 cells. Restlessness is speed up to 2 cells.
typedef struct {
  int speed, restlessness, clutter;
} TileSums;

MATH TileSums tile_sums(int tile, MovingCells moving, const BorderLayer* layers, Bars bars,
                        GLOBAL const uchar* changes, GLOBAL const uchar* allowed) {
  const PyramidLevel cells = moving.cells;
  const int across = tiles_across(cells), down = motion_tiles / across;
  whole speeds = patch_samples(0) & 0, changed = speeds, clutter = speeds, capped = speeds;
  for (int i = 0; i < patch_vectors; ++i) {
    const whole x = to_whole((to_real(4 * (tile % across) + (patch_samples(i) & 3)) + 0.5f) *
                             (to_real(cells.width) / to_real(4 * across))),
                y = to_whole((to_real(4 * (tile / across) + (patch_samples(i) >> 2)) + 0.5f) *
                             (to_real(cells.height) / to_real(4 * down)));
    const whole change = gather_byte(changes, y * cells.width + x), none = x & 0;
    const whole is_in_picture = depth_in_picture(bars, cells, to_real(x), to_real(y)) > 0.0f,
                is_allowed = gather_byte(allowed, y * cells.width + x) != 0;
    const whole counts = is_in_picture & is_allowed & (change != (int)pinned_detail);
    const Shift own = own_motion(origins_of(moving, to_real(x), to_real(y)));
    const real speed = unexplained_speed(own, to_real(x), to_real(y), layers, cells);
    const whole steps = counts ? to_whole(256.0f * fmin(speed, splat(1000.0f))) : none;
    speeds += steps;
    changed += counts & (change > 0) & 1;
    capped += clamp(steps, 0, 512);
    clutter += counts ? clamp(change - 1, 0, 30) : none;
  }

  // Flow over a plain tile is a guess, and says nothing of the scene's restlessness.
  const TileSums tile_total = {sum_of_lanes(speeds), sum_of_lanes(changed) > 0 ? sum_of_lanes(capped) : 0,
                               sum_of_lanes(clutter)};
  return tile_total;
}

/// What a tile's speed counts for in another, so many tiles away.
MATH float faded_speed(float speed, int dx, int dy) {
  return speed / (1.0f + 0.01f * to_real(dx * dx + dy * dy));
}
MATH int is_near_tile(int dx, int dy) { return dx * dx <= 4 && dy * dy <= 4; }

MATH_END
