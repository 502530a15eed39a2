#include "cl_kernels/math/min_cut.h"

enum {
  items_across = LEAN ? 16 : 32,
  items_down = 256 / items_across,
  rows_each = LEAN ? 2 : 6,
  columns_each = LEAN ? 3 : 2,
  tile_rows = items_down * rows_each,
  tile_columns = items_across * columns_each,
  pixels_each = rows_each * columns_each
};

/// Where in the tile an item's pixel `k` lies.
MATH int own_x(int k) { return get_local_id(0) + k % columns_each * items_across; }
MATH int own_y(int k) { return get_local_id(1) + k / columns_each * items_down; }

// A batch of steps on a tile of 64x48, or 48x32 if lean. The error from its missing neighbours spreads
// inwards by a pixel with each step, so inside that rim the result equals steps over the whole image. Between
// batches, a pixel's state is its share, its extrapolated share and its two flows.
FOUR_WAVES
kernel_of(items_across, items_down) void cut_steps(global const float* terms, int2 size, CutSolving solving,
                                                   int is_first, int has_start, global const uchar* start,
                                                   global const float4* from, global float4* to,
                                                   global uchar* shares) {
  // One array first holds the extrapolated shares, and then the flows to the right. The other holds the flows
  // down.
  local float across[tile_rows + 1][tile_columns + 2], down[tile_rows + 1][tile_columns];
  const int x0 = group_index(0) * (tile_columns - 2 * cut_batch) - cut_batch;
  const int y0 = group_index(1) * (tile_rows - 2 * cut_batch) - cut_batch, plane = size.x * size.y;
  const int item = get_local_id(1) * items_across + get_local_id(0);
  for (int i = item; i < (tile_rows + 1) * (tile_columns + 2); i += 256)
    across[i / (tile_columns + 2)][i % (tile_columns + 2)] = 0.0f;
  if (item < tile_columns) down[0][item] = 0.0f;

  float gain[pixels_each], share[pixels_each], ahead[pixels_each];
  CutFlow flow[pixels_each], limit[pixels_each];
  UNROLL for (int k = 0; k < pixels_each; ++k) {
    const int x = x0 + own_x(k), y = y0 + own_y(k), exists = x >= 0 && y >= 0 && x < size.x && y < size.y;
    const int at = exists ? y * size.x + x : 0;
    gain[k] = terms[at];
    limit[k].right = exists ? terms[plane + at] : 0.0f;
    limit[k].down = exists ? terms[2 * plane + at] : 0.0f;
    const float first = has_start && is_first ? start[at] * (1.0f / 255) : first_share(gain[k]);
    const float4 state = is_first ? (float4)(first, first, 0.0f, 0.0f) : from[at];
    share[k] = state.x;
    ahead[k] = state.y;
    flow[k].right = state.z;
    flow[k].down = state.w;
    SETTLE(share[k]);
  }

#ifdef MAREY_INTEL_CPU
#pragma unroll  // That runtime miscompiles these steps as a loop.
#endif
  for (int step = 0; step < cut_batch; ++step) {
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (int k = 0; k < pixels_each; ++k) across[own_y(k)][own_x(k) + 1] = ahead[k];
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (int k = 0; k < pixels_each; ++k) {
      flow[k] = next_flow(flow[k], ahead[k], across[own_y(k)][own_x(k) + 2],
                          across[own_y(k) + 1][own_x(k) + 1], limit[k], solving);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (int k = 0; k < pixels_each; ++k) {
      across[own_y(k)][own_x(k) + 1] = flow[k].right;
      down[own_y(k) + 1][own_x(k)] = flow[k].down;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (int k = 0; k < pixels_each; ++k) {
      const float next = next_share(share[k], gain[k], flow[k], across[own_y(k)][own_x(k)],
                                    down[own_y(k)][own_x(k)], solving);
      ahead[k] = 2.0f * next - share[k];
      share[k] = next;
    }
  }

  UNROLL for (int k = 0; k < pixels_each; ++k) {
    const int x = x0 + own_x(k), y = y0 + own_y(k);
    if (own_x(k) < cut_batch || own_y(k) < cut_batch || own_x(k) >= tile_columns - cut_batch ||
        own_y(k) >= tile_rows - cut_batch || x >= size.x || y >= size.y)
      continue;
    to[y * size.x + x] = (float4)(share[k], ahead[k], flow[k].right, flow[k].down);
    shares[y * size.x + x] = convert_uchar(255.0f * share[k] + 0.5f);
  }
}
