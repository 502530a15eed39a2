#include "cl_kernels/math/patch_search.h"
#include "cl_kernels/math/pyramid.h"

#define PATCHES 16

/// Sums over a patch's rows. Calls alternate between two halves of `scratch`, so each needs only one barrier.
MATH float4 sum_of_rows(float4 own, local float4 (*scratch)[patch_side][PATCHES], int* turn) {
  *turn ^= 1;
  int patch = get_local_id(0);
  SETTLE(patch);
  scratch[*turn][get_local_id(1)][patch] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  float4 sum = 0.0f;
  UNROLL for (int row = 0; row < patch_side; ++row) {
    sum += scratch[*turn][row][patch];
    if (row % 2 == 1) SETTLE(sum);
  }
  return sum;
}

MATH float pixel_at(global const uchar* image, PyramidLevel level, int x, int y) {
  return image[level.offset + clamp(y, 0, level.height - 1) * level.width + clamp(x, 0, level.width - 1)];
}

typedef struct {
  float values[patch_side], gx[patch_side], gy[patch_side];
} PatchRow;

MATH float4 compare_row(const PatchRow* row, global const uchar* second, PyramidLevel level, int x, int y,
                        FlowVector flow) {
  const SplitShift u = split_shift(flow.u), v = split_shift(flow.v);
  float4 sums = 0.0f;
  float left = 0.0f;
  UNROLL for (int i = -1; i < patch_side; ++i) {
    const float right = blend(pixel_at(second, level, x + u.pixels + i + 1, y + v.pixels),
                              pixel_at(second, level, x + u.pixels + i + 1, y + v.pixels + 1), v.fraction);
    if (i >= 0) {
      const float d = blend(left, right, u.fraction) - row->values[i];
      sums += d * (float4)(1.0f, d, row->gx[i], row->gy[i]);
    }
    if (i % 2 == 1) SETTLE(sums);
    left = right;
  }
  return sums;
}

// An item holds one row of one patch. All run every trial, for the barriers; finished ones skip the loads.
FOUR_WAVES
kernel_of(PATCHES, patch_side) void search_patches(global const uchar* first, global const uchar* second,
                                                   PyramidLevel level, int level_index,
                                                   global const float* coarser, FieldLayout coarser_layout,
                                                   global const float* earlier, FieldLayout earlier_layout,
                                                   PatchSearch search, global PatchFlow* patches) {
  local float4 scratch[2][patch_side][PATCHES];
  int turn = 0;
  const int across = patches_along(level.width), column = min((int)get_global_id(0), across - 1);
  const int top = patch_origin(group_index(1), level.height);
  int x = patch_origin(column, level.width), y = top + get_local_id(1);

  PatchRow row;
  float4 means = 0.0f, squares = 0.0f;
  UNROLL for (int i = 0; i < patch_side; ++i) {
    float gx = 0.5f * (pixel_at(first, level, x + i + 1, y) - pixel_at(first, level, x + i - 1, y));
    float gy = 0.5f * (pixel_at(first, level, x + i, y + 1) - pixel_at(first, level, x + i, y - 1));
    row.values[i] = pixel_at(first, level, x + i, y);
    SETTLE(gx);
    SETTLE(gy);
    SETTLE(row.values[i]);
    row.gx[i] = gx;
    row.gy[i] = gy;
    means += (float4)(gx, gy, 0.0f, 0.0f);
    squares += (float4)(gx * gx, gx * gy, gy * gy, 0.0f);
  }
  means = sum_of_rows(means, scratch, &turn);
  squares = sum_of_rows(squares, scratch, &turn);
  const float moments[5] = {means.x, means.y, squares.x, squares.y, squares.z};
#if LEAN  // The barrier of the first trial comes before it is read.
  local PatchTexture textures[PATCHES];
  if (get_local_id(1) == 0) textures[get_local_id(0)] = patch_texture(moments);
#define TEXTURE textures[get_local_id(0)]
#else
  const PatchTexture texture = patch_texture(moments);
#define TEXTURE texture
#endif

  PatchMatch best = {{0.0f, 0.0f, 0.0f, 0.0f}, {0.0f, 0.0f}};
  int is_done = 0;
  for (int trial = 0; trial < search.candidates + search.iterations; ++trial) {
    SETTLE(x);
    SETTLE(y);
    const int starts = trial < search.candidates;
    FlowVector at = best.next;
    if (starts)
      at = candidate_flow(trial, coarser, coarser_layout, earlier, earlier_layout, level_index, x, top);
    const int is_wanted =
        trial == 0 || (!is_done && (starts ? is_worth_trying(best.flow, at) : !has_converged(best)));
    float4 own = 0.0f;
    if (is_wanted) own = compare_row(&row, second, level, x, y, at);
    const float4 all = sum_of_rows(own, scratch, &turn);
    const float sums[4] = {all.x, all.y, all.z, all.w};
    const PatchMatch match = patch_match(TEXTURE, at, sums);
    const int is_better = starts ? is_better_start(match.flow, best.flow) : match.flow.cost < best.flow.cost;
    if (trial == 0 || (is_wanted && is_better)) best = match;
    is_done |=
        trial == 0 ? is_out_of_image(best.flow, x, top, level.width, level.height) : !starts && !is_better;
  }
  SETTLE(y);
  if (y == top && get_global_id(0) < across) patches[group_index(1) * across + get_global_id(0)] = best.flow;
}

kernel void densify(global const uchar* first, global const uchar* second, PyramidLevel level,
                    global const PatchFlow* patches, global float* field, FieldLayout layout) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= level.width || y >= level.height) return;
  const int across = patches_along(level.width), down = patches_along(level.height);
  FlowVotes votes = {0.0f, 0.0f, 0.0f};
  UNROLL for (int i = 0; i < 4; ++i) {
    const PatchFlow patch =
        patches[patch_over(y / patch_step, i / 2, down) * across + patch_over(x / patch_step, i % 2, across)];
    const SplitShift u = split_shift(patch.u), v = split_shift(patch.v);
    const int left = x + u.pixels, top = y + v.pixels;
    const float seen = blend(
        blend(pixel_at(second, level, left, top), pixel_at(second, level, left + 1, top), u.fraction),
        blend(pixel_at(second, level, left, top + 1), pixel_at(second, level, left + 1, top + 1), u.fraction),
        v.fraction);
    votes = with_vote(votes, patch, seen - pixel_at(first, level, x, y));
  }
  field[y * layout.pitch + x] = votes.u / votes.weight;
  field[(layout.height + y) * layout.pitch + x] = votes.v / votes.weight;
}
