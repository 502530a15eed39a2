#include "cl_kernels/math/flow_energy.h"
#include "cl_kernels/math/pyramid.h"

#define TILE_X 32
#define TILE_Y 16

typedef struct {
  float mean[TILE_Y + 2][TILE_X + 2], change[TILE_Y + 2][TILE_X + 2];
  float u[TILE_Y + 2][TILE_X + 2], v[TILE_Y + 2][TILE_X + 2];
} WarpedTile;

MATH void warp_tile(global const uchar* first, global const uchar* second, PyramidLevel level,
                    global const float* field, FieldLayout layout, local WarpedTile* tile) {
  const int x0 = group_index(0) * TILE_X, y0 = group_index(1) * TILE_Y;
  const size_t plane = layout.pitch * layout.height;
  for (int i = get_local_id(1) * TILE_X + get_local_id(0); i < (TILE_X + 2) * (TILE_Y + 2); i += TILE_X * 8) {
    const int tx = i % (TILE_X + 2), ty = i / (TILE_X + 2);
    const int x = clamp(x0 - 1 + tx, 0, level.width - 1), y = clamp(y0 - 1 + ty, 0, level.height - 1);
    const float u = field[y * layout.pitch + x], v = field[plane + y * layout.pitch + x];
    const float own = first[level.offset + y * level.width + x];
    const float other = sample_cubic(second + level.offset, level.width, level.height, x + u, y + v);
    tile->mean[ty][tx] = 0.5f * (own + other);
    tile->change[ty][tx] = other - own;
    tile->u[ty][tx] = u;
    tile->v[ty][tx] = v;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

MATH void load_around(local const float (*plane)[TILE_X + 2], int tx, int ty, float* around) {
  UNROLL for (int i = 0; i < 9; ++i) around[i] = plane[ty + i / 3][tx + i % 3];
}

// Warps a tile and writes each pixel's equation as planes like the field's: seven of a `CoupledEquation`
// or, for windows, five of a `FlowEquation`.
kernel_of(TILE_X, 8) void linearise(global const uchar* first, global const uchar* second, PyramidLevel level,
                                    global const float* field, FieldLayout layout, FlowEnergy energy,
                                    int for_windows, global float* equations) {
  local WarpedTile tile;
  warp_tile(first, second, level, field, layout, &tile);
  const int x0 = group_index(0) * TILE_X, y0 = group_index(1) * TILE_Y;
  const size_t plane = layout.pitch * layout.height;
  const int tx = get_local_id(0), x = x0 + tx;
  for (int ty = get_local_id(1); ty < TILE_Y && y0 + ty < level.height && x < level.width; ty += 8) {
    const int y = y0 + ty;
    float mean[9], change[9], u[9], v[9];
    load_around(tile.mean, tx, ty, mean);
    load_around(tile.change, tx, ty, change);
    load_around(tile.u, tx, ty, u);
    load_around(tile.v, tx, ty, v);
    const FlowEquation own =
        image_equation(mean, change, lies_within(level.width, level.height, x + u[4], y + v[4]), energy);
    global float* to = equations + y * layout.pitch + x;
    if (for_windows) {
      const FlowEquation e = total_flow_equation(own, u[4], v[4]);
      to[0] = e.xx;
      to[plane] = e.xy;
      to[2 * plane] = e.yy;
      to[3 * plane] = e.u;
      to[4 * plane] = e.v;
    } else {
      const CoupledEquation e = coupled_equation(own, mean, change, u, v, x, y, layout, energy);
      to[0] = e.inverse_xx;
      to[plane] = e.inverse_xy;
      to[2 * plane] = e.inverse_yy;
      to[3 * plane] = e.u;
      to[4 * plane] = e.v;
      to[5 * plane] = e.right_weight;
      to[6 * plane] = e.lower_weight;
    }
  }
}

// All sweeps in one launch. The error from a tile's missing neighbours spreads inwards by a pixel with each
// half sweep, so inside the rims the result equals sweeps over the whole image. An item keeps a block of two
// columns and ROWS rows in its registers. Its steps also lie in local memory, for the items around it.
#define PAIRS (LEAN ? 16 : 32)
#define ITEMS_DOWN (256 / PAIRS)
#define HEIGHT (ROWS * ITEMS_DOWN)
#define RIM_Y (half_sweeps - 1)
#define RIM_X (LEAN ? RIM_Y : RIM_Y + 1)  // With an even rim, a pair of floats is one load.

/// At columns `x` and `x + 1` of a row; 0 where that is outside the image.
MATH float2 load_pair(global const float* row, int x, int has_left, int has_right) {
#if LEAN
  return (float2)(has_left ? row[x] : 0.0f, has_right ? row[x + 1] : 0.0f);
#else
  const float2 both = has_left ? *(global const float2*)(row + x) : (float2)0.0f;
  return (float2)(both.x, has_right ? both.y : 0.0f);
#endif
}

FOUR_WAVES
kernel_of(PAIRS, ITEMS_DOWN) void relax(global const float* restrict equations,
                                        global const float* restrict from, FieldLayout layout,
                                        global float* restrict to) {
  local float2 shared[2][HEIGHT][PAIRS];
  const int pair = get_local_id(0), top = get_local_id(1) * ROWS, plane = layout.pitch * layout.height;
  const int x0 = group_index(0) * (2 * PAIRS - 2 * RIM_X) - RIM_X,
            y0 = group_index(1) * (HEIGHT - 2 * RIM_Y) - RIM_Y;
  const int x = x0 + 2 * pair, y = y0 + top;
  int corner = top * 2 * PAIRS + 2 * pair;  // Of the item's block in the tile.
  SETTLE(corner);
  const int has_left = x >= 0 && x < layout.width, has_right = x + 1 >= 0 && x + 1 < layout.width;

  CoupledEquation own[ROWS][2];
  float2 steps[ROWS][2];
  float left_weights[ROWS];
  UNROLL for (int i = 0; i < ROWS; ++i) {
    const int has_row = y + i >= 0 && y + i < layout.height;
    global const float* row = equations + (y + i) * layout.pitch;
    float2 p[coupled_equation_floats];
    UNROLL for (int k = 0; k < coupled_equation_floats; ++k) p[k] =
        load_pair(row + k * plane, x, has_row && has_left, has_row && has_right);
    const CoupledEquation left = {p[0].x, p[1].x, p[2].x, p[3].x, p[4].x, p[5].x, p[6].x},
                          right = {p[0].y, p[1].y, p[2].y, p[3].y, p[4].y, p[5].y, p[6].y};
    own[i][0] = left;
    own[i][1] = right;
    left_weights[i] = has_row && has_left && x > 0 ? row[5 * plane + x - 1] : 0.0f;
    shared[0][top + i][pair] = shared[1][top + i][pair] = steps[i][0] = steps[i][1] = 0.0f;
  }
  const int has_upper = y > 0 && y < layout.height;
  const float2 upper = load_pair(equations + 6 * plane + (y - 1) * layout.pitch, x, has_upper && has_left,
                                 has_upper && has_right);

  // At the tile's edges, the neighbours wrap around, which is as wrong as any other value there.
  const int row_above = (top + HEIGHT - 1) % HEIGHT, row_below = (top + ROWS) % HEIGHT;
  _Pragma("unroll 1") for (int sweep = 0; sweep < half_sweeps / 2; ++sweep) {
    UNROLL for (int colour = 0; colour < 2; ++colour) {
      barrier(CLK_LOCAL_MEM_FENCE);
      UNROLL for (int i = 0; i < ROWS; ++i) {
        const int side = (i + colour + RIM_X + RIM_Y) % 2, above = max(i - 1, 0),
                  below = min(i + 1, ROWS - 1);
        const CoupledEquation e = own[i][side];
        const float2 beside = shared[1 - side][top + i][(pair + (side == 0 ? PAIRS - 1 : 1)) % PAIRS];
        const float2 pull =
            (side == 0 ? left_weights[i] : own[i][0].right_weight) * (side == 0 ? beside : steps[i][0]) +
            e.right_weight * (side == 0 ? steps[i][1] : beside) +
            (i > 0       ? own[above][side].lower_weight
             : side == 0 ? upper.x
                         : upper.y) *
                (i > 0 ? steps[above][side] : shared[side][row_above][pair]) +
            e.lower_weight * (i < ROWS - 1 ? steps[below][side] : shared[side][row_below][pair]);
        const Shift before = {steps[i][side].x, steps[i][side].y}, pulled = {pull.x, pull.y};
        const Shift after = relaxed(before, e, pulled);
        shared[side][top + i][pair] = steps[i][side] = (float2)(after.u, after.v);
      }
    }
  }

  SETTLE(corner);
  UNROLL for (int k = 0; k < 2 * ROWS; ++k) {
    const int i = k / 2, side = k % 2, column = corner % (2 * PAIRS) + side, row = corner / (2 * PAIRS) + i;
    const int is_inner =
        column >= RIM_X && column < 2 * PAIRS - RIM_X && row >= RIM_Y && row < HEIGHT - RIM_Y;
    if (!is_inner || x0 + column >= layout.width || y0 + row >= layout.height) continue;
    const int at = (y0 + row) * layout.pitch + x0 + column;
    to[at] = stepped(from[at], steps[i][side].x);
    to[plane + at] = stepped(from[plane + at], steps[i][side].y);
  }
}

// The planes pass through local memory one after another. Beyond the image, a window is empty.
FOUR_WAVES
kernel_of(TILE_X, 8) void solve_windows(global const float* equations, global const float* from,
                                        FieldLayout layout, global float* to) {
  local float tile[TILE_Y + 2 * RADIUS][TILE_X + 2 * RADIUS], across[TILE_Y + 2 * RADIUS][TILE_X];
  const int lx = get_local_id(0), ly = get_local_id(1);
  const int x0 = group_index(0) * TILE_X, y0 = group_index(1) * TILE_Y;
  const size_t plane = layout.pitch * layout.height;
  float sums[2][5];
  UNROLL for (int k = 0; k < 5; ++k) {
    for (int i = ly * TILE_X + lx; i < (TILE_X + 2 * RADIUS) * (TILE_Y + 2 * RADIUS); i += TILE_X * 8) {
      const int tx = i % (TILE_X + 2 * RADIUS), ty = i / (TILE_X + 2 * RADIUS);
      const int x = x0 - RADIUS + tx, y = y0 - RADIUS + ty;
      const int exists = x >= 0 && y >= 0 && x < layout.width && y < layout.height;
      tile[ty][tx] = exists ? equations[k * plane + y * layout.pitch + x] : 0.0f;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int ty = ly; ty < TILE_Y + 2 * RADIUS; ty += 8) {
      float sum = 0.0f;
      UNROLL for (int i = 0; i <= 2 * RADIUS; ++i) sum +=
          window_weight(i - RADIUS, RADIUS) * tile[ty][lx + i];
      across[ty][lx] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (int row = 0; row < 2; ++row) {
      sums[row][k] = 0.0f;
      UNROLL for (int i = 0; i <= 2 * RADIUS; ++i) {
        sums[row][k] += window_weight(i - RADIUS, RADIUS) * across[2 * ly + row + i][lx];
      }
      SETTLE(sums[row][k]);
    }
  }
  UNROLL for (int row = 0; row < 2; ++row) {
    const int x = x0 + lx, y = y0 + 2 * ly + row, at = y * layout.pitch + x;
    if (x >= layout.width || y >= layout.height) continue;
    const FlowEquation e = {sums[row][0], sums[row][1], sums[row][2], sums[row][3], sums[row][4]};
    const Shift before = {from[at], from[plane + at]};
    const Shift after = window_flow(e, before);
    to[at] = after.u;
    to[plane + at] = after.v;
  }
}

// The median of five rows' medians of five. An item goes down four pixels of both planes.
kernel void median_flow(global const float* from, FieldLayout layout, global float* to) {
  const int x = get_global_id(0), y0 = 4 * get_global_id(1), last = layout.width - 1;
  if (x > last) return;
  UNROLL for (int plane = 0; plane < 2; ++plane) {
    float rows[8];
    UNROLL for (int i = 0; i < 8; ++i) {
      global const float* row =
          from + (plane * layout.height + clamp(y0 - 2 + i, 0, layout.height - 1)) * layout.pitch;
      rows[i] = median_of_5(row[max(x - 2, 0)], row[max(x - 1, 0)], row[x], row[min(x + 1, last)],
                            row[min(x + 2, last)]);
    }
    UNROLL for (int i = 0; i < 4; ++i) {
      if (y0 + i >= layout.height) continue;
      to[(plane * layout.height + y0 + i) * layout.pitch + x] =
          median_of_5(rows[i], rows[i + 1], rows[i + 2], rows[i + 3], rows[i + 4]);
    }
  }
}

kernel_of(TILE_X, 8) void rate_flow(global const uchar* first, global const uchar* second, PyramidLevel level,
                                    global const float* field, FieldLayout layout, global float* trust) {
  local WarpedTile tile;
  warp_tile(first, second, level, field, layout, &tile);
  const int tx = get_local_id(0), x = get_global_id(0), y0 = group_index(1) * TILE_Y;
  for (int ty = get_local_id(1); ty < TILE_Y && y0 + ty < level.height && x < level.width; ty += 8) {
    float change[9], u[9], v[9];
    load_around(tile.change, tx, ty, change);
    load_around(tile.u, tx, ty, u);
    load_around(tile.v, tx, ty, v);
    trust[(y0 + ty) * layout.pitch + x] = flow_trust(change, u, v);
  }
}

kernel void weighted_median_flow(global const uchar* first, PyramidLevel level, global const float* trust,
                                 global const float* from, FieldLayout layout, int spacing,
                                 global float* to) {
  const int x = get_global_id(0), y = get_global_id(1), plane = layout.pitch * layout.height;
  if (x >= layout.width || y >= layout.height) return;
  const float own = first[level.offset + y * level.width + x];
  float weights[9], u[9], v[9];
  UNROLL for (int i = 0; i < 9; ++i) {
    const int column = clamp(x + (i % 3 - 1) * spacing, 0, layout.width - 1),
              row = clamp(y + (i / 3 - 1) * spacing, 0, layout.height - 1), at = row * layout.pitch + column;
    weights[i] = neighbour_weight(trust[at], first[level.offset + row * level.width + column] - own);
    u[i] = from[at];
    v[i] = from[plane + at];
  }
  to[y * layout.pitch + x] = weighted_median_of_9(u, weights);
  to[plane + y * layout.pitch + x] = weighted_median_of_9(v, weights);
}
