// Every descriptor against every other, as a tiled matrix product that keeps only minima.
#define GROUP 256
#include "cl_kernels/group/collectives.h"
#include "cl_kernels/group/list.h"
#include "cl_kernels/math/matching.h"

enum { tile = 128, each = 8, across = tile / each, chunk = 16 };

kernel void measure_descriptors(global const List* a, global const List* b, global float* a_lengths,
                                global float* b_lengths, global int* nearest_back) {
  const int i = get_global_id(0);
  if (i < a->count) a_lengths[i] = squared_length(ITEMS(Descriptor, a) + i);
  if (i >= b->count) return;
  b_lengths[i] = squared_length(ITEMS(Descriptor, b) + i);
  nearest_back[i] = as_int(NO_DISTANCE);
}

/// Writes eight of a descriptor's values down a column of `to`. Setting a mantissa is faster than converting.
MATH void stage(local float* to, uint2 bytes) {
  UNROLL for (int i = 0; i < 8; ++i) to[i * tile] =
      as_float(0x4b000000U | ((i < 4 ? bytes.x : bytes.y) >> 8 * (i % 4) & 255)) - 8388608.0f;
}

/// An item's rows and columns are two runs of four, so that neighbours read neighbouring words.
MATH int place_in_tile(int lane, int i) { return i / 4 * (tile / 2) + 4 * lane + i % 4; }

MATH void load_eight(float* to, local const float4* from) {
  const float4 low = from[0], high = from[across];
  to[0] = low.x;
  to[1] = low.y;
  to[2] = low.z;
  to[3] = low.w;
  to[4] = high.x;
  to[5] = high.y;
  to[6] = high.z;
  to[7] = high.w;
}

/// Group (i, j) compares tile i of `a` with every n-th tile of `b` from j on, and writes to row j of `found`.
kernel_of(GROUP, 1) void compare_descriptors(global const List* a, global const List* b,
                                             global const float* a_lengths, global const float* b_lengths,
                                             global Neighbours* found, global int* nearest_back) {
  local float4 staged[2 * chunk * tile / 4];
  local int back[tile];
  local Neighbours partial[GROUP];
  const int item = get_local_id(0), column = item % across, row = item / across;
  const int a_count = a->count, b_count = b->count, top = get_group_id(0) * tile;
  if (top >= a_count) return;

  // Past a list's end its last descriptor is repeated. For `b`, a huge length keeps the copies from winning.
  global const uint2* a_bytes =
      (global const uint2*)(ITEMS(Descriptor, a) + min(top + item % tile, a_count - 1)) + item / tile;
  local float* const a_column = (local float*)staged + item / tile * 8 * tile + item % tile;
  Neighbours own[each];
  UNROLL for (int i = 0; i < each; ++i) own[i] = no_neighbours();

  for (int left = get_group_id(1) * tile; left < b_count; left += get_num_groups(1) * tile) {
    global const uint2* b_bytes =
        (global const uint2*)(ITEMS(Descriptor, b) + min(left + item % tile, b_count - 1)) + item / tile;
    float products[each][each];
    UNROLL for (int i = 0; i < each * each; ++i) products[i / each][i % each] = 0.0f;
    if (item < tile) back[item] = as_int(NO_DISTANCE);

    uint2 a_next = *a_bytes, b_next = *b_bytes;
    for (int part = 1; part <= descriptor_length / chunk; ++part) {
      stage(a_column, a_next);
      stage(a_column + chunk * tile, b_next);
      SYNC();
      a_next = a_bytes[part * 2 % 16];
      b_next = b_bytes[part * 2 % 16];
      _Pragma("unroll 4") for (int k = 0; k < chunk; ++k) {
        float a_values[each], b_values[each];
        load_eight(a_values, staged + k * tile / 4 + row);
        load_eight(b_values, staged + (chunk + k) * tile / 4 + column);
        UNROLL for (int i = 0; i < each * each; ++i) products[i / each][i % each] +=
            a_values[i / each] * b_values[i % each];
      }
      SYNC();
    }

    float lengths[each];
    UNROLL for (int i = 0; i < each; ++i) lengths[i] =
        a_lengths[min(top + place_in_tile(row, i), a_count - 1)];
    UNROLL for (int j = 0; j < each; ++j) {
      const int index = left + place_in_tile(column, j);
      const float length = index < b_count ? b_lengths[index] : NO_DISTANCE;
      float min_distance = NO_DISTANCE;
      UNROLL for (int i = 0; i < each; ++i) {
        const Neighbours one = {(lengths[i] + length) - 2.0f * products[i][j], NO_DISTANCE, index};
        own[i] = nearest_of_both(own[i], one);
        min_distance = fmin(min_distance, one.nearest);
      }
      atomic_min(back + place_in_tile(column, j), as_int(min_distance));
    }
    SYNC();
    if (item < tile && left + item < b_count) atomic_min(nearest_back + left + item, back[item]);
  }

  UNROLL for (int i = 0; i < each; ++i) {
    partial[item] = own[i];
    SYNC();
    if (item < across && top + place_in_tile(item, i) < a_count) {
      Neighbours all = no_neighbours();
      for (int j = 0; j < across; ++j) all = nearest_of_both(all, partial[item * across + j]);
      found[get_group_id(1) * a_count + top + place_in_tile(item, i)] = all;
    }
    SYNC();
  }
}

kernel void merge_neighbours(global const List* a, int rows, global Neighbours* found) {
  const int i = get_global_id(0), count = a->count;
  if (i >= count) return;
  Neighbours all = found[i];
  for (int row = 1; row < rows; ++row) all = nearest_of_both(all, found[row * count + i]);
  found[i] = all;
}

kernel_of(GROUP, 1) void list_matches(global const List* a, global const Neighbours* found,
                                      global const float* nearest_back, float ratio2, global List* matches) {
  local int scratch[SCAN_SCRATCH];
  const int2 own = item_range(a->count);
  int sum = 0, total;
  for (int i = own.x; i < own.y; ++i) sum += is_distinct(found[i], ratio2);
  int place = group_scan(sum, &total, scratch);
  for (int i = own.x; i < own.y; ++i) {
    if (is_distinct(found[i], ratio2))
      ITEMS(Match, matches)[place++] = match_of(i, found[i], nearest_back[found[i].index]);
  }
  if (get_local_id(0) == 0) resize_list(matches, total, total);
}
