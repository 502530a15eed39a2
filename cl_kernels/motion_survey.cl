#define GROUP 256
#include "cl_kernels/group/collectives.h"
#include "cl_kernels/math/motion_survey.h"

kernel_of(GROUP, 1) void survey_motion(global const uchar* current, PyramidLevel cells, int level,
                                       global const CameraMotion* camera, global const float* field,
                                       FieldLayout layout, global const int* last_mask,
                                       global const uchar* changes, global const uchar* allowed,
                                       global MotionSurvey* survey) {
  local int depths[4], totals[2], agreeing[border_layers];
  local float samples[2][border_layers][layer_points], medians[2][border_layers], speeds[motion_tiles];
  local BorderLayer shared_layers[border_layers];
  const int item = get_local_id(0);
  const MovingCells moving = {cells, level, previous_from_current(*camera, level), field, layout, last_mask};
  if (item < 4) depths[item] = max_bar_lines;
  if (item < 2) totals[item] = 0;
  if (item < border_layers) agreeing[item] = 0;
  SYNC();

  // Find the bars.
  UNROLL for (int side = 0; side < 4; side += 2) {
    if (item >= bar_lines(cells, side)) continue;
    const int lit[2] = {lit_cells(current, cells, side, item), lit_cells(current, cells, side + 1, item)};
    if (is_picture_line(lit[0], lit[1])) atomic_min(depths + side, item);
    if (is_picture_line(lit[1], lit[0])) atomic_min(depths + side + 1, item);
  }
  SYNC();
  if (item < 4) depths[item] = bar_depth(current, moving, item, depths[item]);
  SYNC();
  const Bars bars = {{depths[0], depths[1], depths[2], depths[3]}};

  // Find each layer's median motion, by ranking its points.
  for (int i = item; i < border_layers * layer_points; i += GROUP) {
    const Shift own = layer_sample(moving, i / layer_points, i % layer_points, bars);
    samples[0][i / layer_points][i % layer_points] = own.u;
    samples[1][i / layer_points][i % layer_points] = own.v;
  }
  SYNC();
  for (int i = item; i < 2 * border_layers * layer_points; i += GROUP) {
    const int axis = i / (border_layers * layer_points), layer = i / layer_points % border_layers,
              point = i % layer_points;
    const float own = samples[axis][layer][point];
    int rank = 0;
#pragma unroll 8  // All 32 comparisons at once need more registers than AMD's GPUs have.
    for (int k = 0; k < layer_points; ++k)
      rank += samples[axis][layer][k] < own || (samples[axis][layer][k] == own && k < point);
    if (rank == layer_points / 2) medians[axis][layer] = own;
  }
  SYNC();
  for (int i = item; i < border_layers * layer_points; i += GROUP) {
    const int layer = i / layer_points, point = i % layer_points;
    if (moves_with(samples[0][layer][point], samples[1][layer][point], medians[0][layer], medians[1][layer]))
      atomic_inc(agreeing + layer);
  }
  SYNC();
  if (item < border_layers)
    survey->layers[item] = shared_layers[item] =
        border_layer(item, medians[0][item], medians[1][item], agreeing[item], moving, bars);
  SYNC();

  // Measure each tile, and spread its speed to the others.
  if (item < motion_tiles) {
    BorderLayer layers[border_layers];
    UNROLL for (int i = 0; i < border_layers; ++i) layers[i] = shared_layers[i];
    const TileSums sums = tile_sums(item, moving, layers, bars, changes, allowed);
    speeds[item] = sums.speed * (1.0f / 4096);
    atomic_add(totals, sums.restlessness);
    atomic_add(totals + 1, sums.clutter);
  }
  SYNC();
  const int across = tiles_across(cells);
  float far = 0.0f, near = 0.0f;
  for (int row = 0; row < motion_tiles / across && item < motion_tiles; ++row) {
    _Pragma("unroll 4") for (int column = 0; column < across; ++column) {
      const int dx = column - item % across, dy = row - item / across;
      far = fmax(far, faded_speed(speeds[row * across + column], dx, dy));
      near = is_near_tile(dx, dy) ? fmax(near, speeds[row * across + column]) : near;
    }
  }
  survey->far_speeds[item] = far;
  survey->near_speeds[item] = near;
  if (item > 0) return;
  survey->bars = bars;
  survey->restlessness = totals[0] / (4096.0f * motion_tiles);
  survey->clutter = totals[1] / (16.0f * motion_tiles);
}
