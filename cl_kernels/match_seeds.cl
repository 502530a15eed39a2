#include "cl_kernels/math/match_seeds.h"
#include "cl_kernels/math/pyramid.h"

#define TILE_X 32
#define TILE_Y 16

// The second frame's tiles follow the first's.
kernel_of(TILE_X, 8) void describe_pixels(global const uchar* first, global const uchar* second,
                                          PyramidLevel level, global int* features) {
  local float slopes[2][TILE_Y + 4][TILE_X + 4], across[TILE_Y + 4][TILE_X];
  local int described[TILE_Y][TILE_X];
  const int tiles = (level.height + TILE_Y - 1) / TILE_Y, frame = group_index(1) / tiles,
            tx = get_local_id(0);
  const int x0 = group_index(0) * TILE_X, y0 = group_index(1) % tiles * TILE_Y;
  global const uchar* image = (frame ? second : first) + level.offset;
  for (int i = get_local_id(1) * TILE_X + tx; i < (TILE_X + 4) * (TILE_Y + 4); i += TILE_X * 8) {
    const int column = i % (TILE_X + 4), row = i / (TILE_X + 4);
    const int x = clamp(x0 - 2 + column, 0, level.width - 1), y = clamp(y0 - 2 + row, 0, level.height - 1);
    float around[9];
    UNROLL for (int k = 0; k < 9; ++k) around[k] =
        image[clamp(y + k / 3 - 1, 0, level.height - 1) * level.width +
              clamp(x + k % 3 - 1, 0, level.width - 1)];
    slopes[0][row][column] = sobel_slope(around, 0);
    slopes[1][row][column] = sobel_slope(around, 1);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int row = get_local_id(1); row < TILE_Y + 4; row += 8) {
    float sum = 0.0f;
    UNROLL for (int k = 0; k < 5; ++k) sum += fabs(slopes[0][row][tx + k]) + fabs(slopes[1][row][tx + k]);
    across[row][tx] = sum;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int ty = get_local_id(1); ty < TILE_Y && y0 + ty < level.height && x0 + tx < level.width; ty += 8) {
    float gx[9], gy[9], energy = 0.0f;
    UNROLL for (int k = 0; k < 9; ++k) {
      gx[k] = slopes[0][ty + 1 + k / 3][tx + 1 + k % 3];
      gy[k] = slopes[1][ty + 1 + k / 3][tx + 1 + k % 3];
    }
    UNROLL for (int k = 0; k < 5; ++k) energy += across[ty + k][tx];
    described[ty][tx] = pixel_feature(gx, gy, energy);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  // A tile at the border also fills the margin beside it.
  const int last_x = level.width - 1, last_y = level.height - 1;
  const int end_x = x0 + TILE_X > last_x ? level.width + feature_margin : x0 + TILE_X,
            end_y = y0 + TILE_Y > last_y ? level.height + feature_margin : y0 + TILE_Y;
  features += feature_origin(level.width, level.height, frame);
  for (int y = (y0 == 0 ? -feature_margin : y0) + (int)get_local_id(1); y < end_y; y += 8) {
    for (int x = (x0 == 0 ? -feature_margin : x0) + tx; x < end_x; x += TILE_X)
      features[y * feature_pitch(level.width) + x] =
          described[clamp(y, 0, last_y) - y0][clamp(x, 0, last_x) - x0];
  }
}

// A group for each seed.
kernel_of(64, 1) void scan_seeds(global const int* features, SeedGrid grid, ScanReach reach,
                                 global SeedMatch* matches) {
  local int lowest;
  const int frame = group_index(1) / grid.rows, pitch = feature_pitch(grid.width);
  const int x = group_index(0) * grid.spacing, y = group_index(1) % grid.rows * grid.spacing;
  if (get_local_id(0) == 0) lowest = INT_MAX;
  barrier(CLK_LOCAL_MEM_FENCE);

  uint own[16];
  UNROLL for (int i = 0; i < 16; ++i) own[i] =
      features[feature_origin(grid.width, grid.height, frame) + (y + tight_offset(i / 4)) * pitch + x +
               tight_offset(i % 4)];
  const int left = max(x - reach.x, 0), top = max(y - reach.y, 0);
  const int across = min(x + reach.x + 1, grid.width) - left;
  const int places = across * (min(y + reach.y + 1, grid.height) - top);
  const float per_row = 1.0f / to_real(across);
  int key = INT_MAX;
  for (int place = get_local_id(0); place < places; place += 64) {
    const int down = to_whole((to_real(place) + 0.5f) * per_row), column = left + place - down * across,
              row = top + down;
    uint halves[2] = {0, 0};
    global const int* centre =
        features + feature_origin(grid.width, grid.height, 1 - frame) + row * pitch + column;
    UNROLL for (int i = 0; i < 16; ++i) halves[i / 8] =
        with_differences(halves[i / 8], own[i], (centre + tight_offset(i / 4) * pitch)[tight_offset(i % 4)]);
    key = min(key, place_key(total_of(halves[0]) + total_of(halves[1]), column - x, row - y, reach));
  }
  atomic_min(&lowest, key);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0)
    matches[group_index(1) * grid.columns + group_index(0)] = match_of_key(lowest, reach);
}

FOUR_WAVES
kernel void search_seeds(global const int* features, SeedGrid grid, global const SeedMatch* earlier_matches,
                         global const AffineModel* earlier_models, SeedGrid earlier_grid,
                         global const float* hint, FieldLayout hint_layout, global SeedMatch* matches) {
  const int column = get_global_id(0), row = get_global_id(1);
  if (column >= grid.columns || row >= 2 * grid.rows) return;
  const int x = column * grid.spacing, y = row % grid.rows * grid.spacing;
  const EarlierSeeds earlier = {earlier_matches, earlier_models, earlier_grid};
  int at = row * grid.columns + column;
  SETTLE(at);
  const SeedMatch match = search_seed(features, grid, row / grid.rows, x, y, earlier,
                                      nearest_flow(hint, hint_layout, grid.level, x, y));
  SETTLE(at);
  matches[at] = match;
}

kernel void expand_seeds(global const AffineModel* models, SeedGrid grid, global float* field,
                         FieldLayout layout) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= layout.width || y >= layout.height) return;
  const FlowVector flow = flow_of_seeds(models, grid, x, y);
  field[y * layout.pitch + x] = flow.u;
  field[(layout.height + y) * layout.pitch + x] = flow.v;
}
