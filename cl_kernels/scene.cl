#define GROUP 256
#define BINS_EACH (1024 / GROUP)
#include "cl_kernels/group/histogram.h"
#include "cl_kernels/math/pixels.h"
#include "cl_kernels/math/scene.h"

#define POINTS_EACH (scene_points / GROUP)

MATH CellShift last_shift(global const SceneState* last) {
  const CellShift shift = {last->x, last->y};
  return shift;
}

/// `lowest` must hold INT_MAX.
MATH int lowest_key(global const int* keys, int count, local int* lowest) {
  int key = INT_MAX;
  for (int i = get_local_id(0); i < count; i += GROUP) key = min(key, keys[i]);
  SYNC();
  atomic_min(lowest, key);
  SYNC();
  return *lowest;
}

// The model's thumbnail follows the frame's.
kernel void make_thumbnails(global const uchar* colour, global const int* model, BackgroundLayout layout,
                            global const SceneState* last, global uchar* thumbnails) {
  const int x = get_global_id(0), y = get_global_id(1), width = thumbnail_width(layout),
            height = thumbnail_height(layout);
  if (x >= width || y >= height) return;
  const int pair = thumbnail_pair(colour, model, layout, last_shift(last), x, y);
  thumbnails[y * width + x] = pair & 255;
  thumbnails[(height + y) * width + x] = pair >> 8;
}

// A group for each shift, here and in the next.
kernel_of(GROUP, 1) void try_coarse_shifts(global const uchar* thumbnails, BackgroundLayout layout,
                                           global int* keys) {
  local int scratch[SCAN_SCRATCH];
  const int width = thumbnail_width(layout), height = thumbnail_height(layout), rim = coarse_reach + 1;
  const int across = max(width - 2 * rim, 0), down = max(height - 2 * rim + 1, 0) / 2, index = group_index(0);
  const CellShift shift = shift_in_square(index, coarse_side);
  int cost = 0;
  for (int i = get_local_id(0); i < across * down; i += GROUP) {
    global const uchar* own = thumbnails + (rim + i / across * 2) * width + rim + i % across;
    cost += coarse_cost(own, own + (height + shift.y) * width + shift.x, width);
  }
  group_scan(cost, &cost, scratch);
  if (get_local_id(0) == 0) keys[index] = shift_key(cost, index, index == coarse_shifts / 2);
}

kernel_of(GROUP, 1) void try_fine_shifts(global const uchar* colour, global const int* model,
                                         BackgroundLayout layout, global const SceneState* last,
                                         global int* keys) {
  local int scratch[SCAN_SCRATCH], lowest;
  if (get_local_id(0) == 0) lowest = INT_MAX;
  const int index = group_index(0);
  const CellShift shift =
      fine_shift(lowest_key(keys, coarse_shifts, &lowest), index, last_shift(last), layout);
  int cost = 0;
  UNROLL for (int i = 0; i < POINTS_EACH; ++i) cost +=
      fine_cost(colour, model, layout, shift, scene_point(i * GROUP + get_local_id(0), layout));
  group_scan(cost, &cost, scratch);
  if (get_local_id(0) == 0)
    keys[coarse_shifts + index] = shift_key(cost, index, shift.x == last->x && shift.y == last->y);
}

kernel_of(GROUP, 1) void judge_scene(global const uchar* colour, global const uchar* allowed,
                                     global const int* model, BackgroundLayout layout,
                                     global const SceneState* last, global const int* keys,
                                     global SceneState* scene) {
  local int histograms[6][exposure_bins], medians[6], scratch[SCAN_SCRATCH], lowest[2], costs[2][scene_tiles];
  local SceneTally tally;
  const int item = get_local_id(0);
  for (int i = item; i < 6 * exposure_bins; i += GROUP) histograms[i / exposure_bins][i % exposure_bins] = 0;
  if (item < scene_tiles) tally.points[item] = tally.unexplained[0][item] = tally.unexplained[1][item] = 0;
  if (item < 2) tally.sums[item] = tally.squares[item] = tally.misfits[item] = 0;
  if (item < 2 * scene_tiles) costs[item / scene_tiles][item % scene_tiles] = 0;
  if (item < 6) medians[item] = exposure_bins / 2;
  if (item < 2) lowest[item] = INT_MAX;

  // Take the best shift, if it is the camera's.
  const int coarse_key = lowest_key(keys, coarse_shifts, lowest);
  const int fine_key = lowest_key(keys + coarse_shifts, fine_side(layout) * fine_side(layout), lowest + 1);
  CellShift shift = fine_shift(coarse_key, fine_key & 1023, last_shift(last), layout);
  UNROLL for (int i = 0; i < POINTS_EACH; ++i) {
    const int point = i * GROUP + item;
    const CellShift at = scene_point(point, layout);
    atomic_add(&costs[0][tile_of_point(point)], fine_cost(colour, model, layout, last_shift(last), at));
    atomic_add(&costs[1][tile_of_point(point)], fine_cost(colour, model, layout, shift, at));
  }
  SYNC();
  int staying[scene_tiles], shifted[scene_tiles];
  UNROLL for (int i = 0; i < scene_tiles; ++i) {
    staying[i] = costs[0][i];
    shifted[i] = costs[1][i];
  }
  if (!is_camera_shift(staying, shifted)) shift = last_shift(last);

  // Measure the gains.
  int pixels[POINTS_EACH];
  UNROLL for (int i = 0; i < POINTS_EACH; ++i) {
    const CellShift at = scene_point(i * GROUP + item, layout);
    const int mean = *model_cell(model, layout, mean_plane, shift, at.x, at.y);
    pixels[i] =
        allowed[at.y * layout.width + at.x] ? gather_pixel(colour, at.y * layout.width + at.x, 3) : -1;
    if (pixels[i] < 0) continue;
    UNROLL for (int k = 0; k < 6; ++k) atomic_inc(&histograms[k][gain_bin(
        from_end(pixels[i] >> k % 3 * 8 & 255, k / 3), from_end(mean >> k % 3 * 8 & 255, k / 3))]);
    atomic_inc(tally.points + tile_of_point(i * GROUP + item));
    UNROLL for (int k = 0; k < 2; ++k) {
      const int green = (k ? mean : pixels[i]) >> 8 & 255;
      atomic_add(tally.sums + k, green);
      atomic_add(tally.squares + k, green * green);
    }
  }
  float gains[6];
  UNROLL for (int k = 0; k < 6; ++k) {
    find_median(histograms[k], medians + k, scratch);
    gains[k] = gain_of_bin(medians[k]);
  }

  // Count what they do not explain.
  int misfits[2] = {0, 0};
  for (int i = 0; i < POINTS_EACH; ++i) {
    const CellShift at = scene_point(i * GROUP + item, layout);
    UNROLL for (int end = 0; end < 2; ++end) {
      const int misfit = pixels[i] < 0 ? 0
                                       : misfit_of(pixels[i], model_cell(model, layout, 0, shift, at.x, at.y),
                                                   layout, gains + 3 * end, pivot_of_end(end));
      misfits[end] += misfit;
      if (misfit == full_misfit) atomic_inc(tally.unexplained[end] + tile_of_point(i * GROUP + item));
    }
  }
  UNROLL for (int end = 0; end < 2; ++end) atomic_add(tally.misfits + end, misfits[end]);
  SYNC();
  if (item > 0) return;
  const SceneTally counted = tally;
  *scene = next_scene(*last, shift, gains, &counted);
}
