#include "cl_kernels/group/sample_sums.h"
#include "cl_kernels/math/pyramid.h"
#include "cl_kernels/math/weigh_seeds.h"

#define TILE_X 16
#define TILE_Y 8
#define WIDE (TILE_X + 2 * seed_reach)
#define HIGH (TILE_Y + 2 * seed_reach)

// The second frame's tiles, if it is wanted, follow the first's.
kernel_of(TILE_X, TILE_Y) void weigh_seeds(global const uchar* first, global const uchar* second,
                                           PyramidLevel level, global const SeedMatch* matches, SeedGrid grid,
                                           global float4* samples, global GridLinks* links) {
  local float u[HIGH][WIDE], v[HIGH][WIDE], consistency[HIGH][WIDE];
  const int tiles = (grid.rows + TILE_Y - 1) / TILE_Y, frame = group_index(1) / tiles;
  const int x0 = group_index(0) * TILE_X, y0 = group_index(1) % tiles * TILE_Y;
  for (int i = get_local_id(1) * TILE_X + get_local_id(0); i < WIDE * HIGH; i += TILE_X * TILE_Y) {
    const int column = x0 - seed_reach + i % WIDE, row = y0 - seed_reach + i / WIDE;
    const int exists = column >= 0 && row >= 0 && column < grid.columns && row < grid.rows;
    const int seed = exists ? (frame * grid.rows + row) * grid.columns + column : 0;
    u[i / WIDE][i % WIDE] = matches[seed].flow.u.value;
    v[i / WIDE][i % WIDE] = matches[seed].flow.v.value;
    consistency[i / WIDE][i % WIDE] = exists ? seed_consistency(matches, grid, frame, column, row) : 0.0f;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  const int column = x0 + get_local_id(0), row = y0 + get_local_id(1);
  if (column >= grid.columns || row >= grid.rows) return;
  const int x = get_local_id(0) + seed_reach, y = get_local_id(1) + seed_reach;
  const int seed = (frame * grid.rows + row) * grid.columns + column;
  const SeedMatch match = matches[seed];
  const float step = grid.spacing;
  const SeedSlopes own = {match.flow.u.value,    match.flow.v.value,    step * match.flow.u.x,
                          step * match.flow.u.y, step * match.flow.v.x, step * match.flow.v.y};
  float support = 0.0f;
  UNROLL for (int j = -seed_reach; j <= seed_reach; ++j) {
    UNROLL for (int i = -seed_reach; i <= seed_reach; ++i) support +=
        seed_support(own, i, j, u[y + j][x + i], v[y + j][x + i], consistency[y + j][x + i]);
  }
  store_sums(samples, seed, seed_sample(match, seed_weight(consistency[y][x], support)));

  global const uchar* pixel =
      (frame ? second : first) + level.offset + (row * level.width + column) * grid.spacing;
  links[seed].left = column == 0 ? 0.0f
                                 : seed_link(edges_before(pixel, 1, grid.spacing),
                                             seed_misfit2(own, -1, 0, u[y][x - 1], v[y][x - 1]),
                                             consistency[y][x], consistency[y][x - 1]);
  links[seed].upper = row == 0 ? 0.0f
                               : seed_link(edges_before(pixel, level.width, grid.spacing),
                                           seed_misfit2(own, 0, -1, u[y - 1][x], v[y - 1][x]),
                                           consistency[y][x], consistency[y - 1][x]);
}
