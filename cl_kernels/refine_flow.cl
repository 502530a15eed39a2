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

// All sweeps in one launch. A tile is 64x32, or 32x32 if lean. The error from its missing neighbours spreads
// inwards by a pixel with each half sweep, so inside the halo the result equals sweeps over the whole image.
// An item keeps the equations of its red and black pixels in registers; steps lie in local memory by colour.
#define HALO (half_sweeps - 1)
#define PAIRS (LEAN ? 16 : 32)
#define ITEMS_DOWN (256 / PAIRS)
#define ROWS_EACH (32 / ITEMS_DOWN)

FOUR_WAVES
kernel_of(PAIRS, ITEMS_DOWN) void relax(global const float* equations, global const float* from,
                                        FieldLayout layout, global float* to) {
  local float2 steps[2][32 + 2][PAIRS + 2];
  const int pair = get_local_id(0), ly = get_local_id(1);
  const int x0 = group_index(0) * (2 * PAIRS - 2 * HALO) - HALO, y0 = group_index(1) * (32 - 2 * HALO) - HALO;
  const size_t plane = layout.pitch * layout.height;
  for (int i = ly * PAIRS + pair; i < 2 * 34 * (PAIRS + 2); i += 256)
    steps[i / (34 * (PAIRS + 2))][i / (PAIRS + 2) % 34][i % (PAIRS + 2)] = 0.0f;

  CoupledEquation own[2][ROWS_EACH];
  float2 earlier_weights[2][ROWS_EACH];  // Left and upper.
  UNROLL for (int k = 0; k < 2 * ROWS_EACH; ++k) {
    const int colour = k & 1, i = k / 2;
    const int x = x0 + 2 * pair + ((ly + colour) & 1), y = y0 + ly + ITEMS_DOWN * i;
    const int exists = x >= 0 && y >= 0 && x < layout.width && y < layout.height;
    global const float* at = equations + (exists ? y * layout.pitch + x : 0);
    const float kept = exists ? 1.0f : 0.0f;
    const CoupledEquation e = {kept * at[0],  kept * at[plane], kept * at[2 * plane], at[3 * plane],
                               at[4 * plane], at[5 * plane],    at[6 * plane]};
    own[colour][i] = e;
    earlier_weights[colour][i] = (float2)(exists && x > 0 ? at[5 * plane - 1] : 0.0f,
                                          exists && y > 0 ? at[6 * plane - layout.pitch] : 0.0f);
    SETTLE(own[colour][i].inverse_xx);
  }

  for (int sweep = 0; sweep < half_sweeps / 2; ++sweep) {
    UNROLL for (int colour = 0; colour < 2; ++colour) {
      barrier(CLK_LOCAL_MEM_FENCE);
      const int left = pair + ((ly + colour) & 1);
      UNROLL for (int i = 0; i < ROWS_EACH; ++i) {
        const int row = ly + ITEMS_DOWN * i + 1;
        const CoupledEquation e = own[colour][i];
        const float2 pull = earlier_weights[colour][i].x * steps[1 - colour][row][left] +
                            e.right_weight * steps[1 - colour][row][left + 1] +
                            earlier_weights[colour][i].y * steps[1 - colour][row - 1][pair + 1] +
                            e.lower_weight * steps[1 - colour][row + 1][pair + 1];
        const Shift before = {steps[colour][row][pair + 1].x, steps[colour][row][pair + 1].y};
        const Shift pulled = {pull.x, pull.y};
        const Shift after = relaxed(before, e, pulled);
        steps[colour][row][pair + 1] = (float2)(after.u, after.v);
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int ty = HALO + ly; ty < 32 - HALO && y0 + ty < layout.height; ty += ITEMS_DOWN) {
    for (int tx = HALO + pair; tx < 2 * PAIRS - HALO && x0 + tx < layout.width; tx += PAIRS) {
      const float2 step = steps[(tx + ty) & 1][ty + 1][tx / 2 + 1];
      const int at = (y0 + ty) * layout.pitch + x0 + tx;
      to[at] = stepped(from[at], step.x);
      to[plane + at] = stepped(from[plane + at], step.y);
    }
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
