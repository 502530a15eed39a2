// Every descriptor against every other, as a tiled matrix product that keeps only minima.
#define GROUP 256
#include "cl_kernels/group/collectives.h"
#include "cl_kernels/group/list.h"
#include "cl_kernels/math/matching.h"

// An item holds `each` by `each` products.
#if LEAN
typedef uint Bytes;
#define WORD_OF(bytes, i) (bytes)
#define UNROLL_PRODUCTS _Pragma("unroll 2")
#else
typedef uint2 Bytes;
#define WORD_OF(bytes, i) ((i) < 4 ? (bytes).x : (bytes).y)
#define UNROLL_PRODUCTS _Pragma("unroll 4")
#endif
enum { each = sizeof(Bytes), across = 16, tile = across * each, chunk = 16 };

kernel void measure_descriptors(global const List* a, global const List* b, global float* a_lengths,
                                global float* b_lengths, global int* nearest_back) {
  const int i = get_global_id(0);
  if (i < a->count) a_lengths[i] = squared_length(ITEMS(Descriptor, a) + i);
  if (i >= b->count) return;
  b_lengths[i] = squared_length(ITEMS(Descriptor, b) + i);
  nearest_back[i] = as_int(NO_DISTANCE);
}

/// Writes some of a descriptor's values down a column of `to`. Setting a mantissa is faster than converting.
MATH void stage(local float* to, Bytes bytes) {
  UNROLL for (int i = 0; i < each; ++i) to[i * tile] =
      as_float(0x4b000000U | (WORD_OF(bytes, i) >> 8 * (i % 4) & 255)) - 8388608.0f;
}

/// An item's rows and columns are runs of four, so that neighbours read neighbouring words.
MATH int place_in_tile(int lane, int i) { return i / 4 * (tile / 2) + 4 * lane + i % 4; }

MATH void load_own(float* to, local const float4* from) {
  UNROLL for (int i = 0; i < each; i += 4) {
    const float4 four = from[i / 4 * across];
    to[i] = four.x;
    to[i + 1] = four.y;
    to[i + 2] = four.z;
    to[i + 3] = four.w;
  }
}

/// Group (i, j) compares tile i of `a` with every `slices`-th tile of `b` from j on, and writes to row j of
/// `found`.
FOUR_WAVES
kernel_of(GROUP, 1) void compare_descriptors(global const List* a, global const List* b,
                                             global const float* a_lengths, global const float* b_lengths,
                                             int slices, global Neighbours* found, global int* nearest_back) {
  local float4 staged[2 * chunk * tile / 4];
  local int back[tile];
  local Neighbours partial[GROUP];
  int item = get_local_id(0);
  const int a_count = a->count, b_count = b->count, top = group_index(0) * tile;
  if (top >= a_count) return;

  // Past a list's end its last descriptor is repeated. For `b`, a huge length keeps the copies from winning.
  global const Bytes* a_bytes =
      (global const Bytes*)(ITEMS(Descriptor, a) + min(top + item % tile, a_count - 1)) + item / tile;
  local float* const a_column = (local float*)staged + item / tile * each * tile + item % tile;
  Neighbours own[each];
  UNROLL for (int i = 0; i < each; ++i) own[i] = no_neighbours();

  for (int left = group_index(1) * tile; left < b_count; left += slices * tile) {
    SETTLE(item);
    const int column = item % across, row = item / across;
    global const Bytes* b_bytes =
        (global const Bytes*)(ITEMS(Descriptor, b) + min(left + item % tile, b_count - 1)) + item / tile;
    float products[each][each];
    UNROLL for (int i = 0; i < each * each; ++i) products[i / each][i % each] = 0.0f;
    if (item < tile) back[item] = as_int(NO_DISTANCE);

    Bytes a_next = *a_bytes, b_next = *b_bytes;
    for (int part = 1; part <= descriptor_length / chunk; ++part) {
      stage(a_column, a_next);
      stage(a_column + chunk * tile, b_next);
      SYNC();
      a_next = a_bytes[part * chunk % descriptor_length / each];
      b_next = b_bytes[part * chunk % descriptor_length / each];
      UNROLL_PRODUCTS for (int k = 0; k < chunk; ++k) {
        float a_values[each], b_values[each];
        load_own(a_values, staged + k * tile / 4 + row);
        load_own(b_values, staged + (chunk + k) * tile / 4 + column);
        UNROLL for (int i = 0; i < each * each; ++i) products[i / each][i % each] +=
            a_values[i / each] * b_values[i % each];
      }
      SYNC();
    }

    float lengths[each];
    int first = top + place_in_tile(row, 0);
    SETTLE(first);
    UNROLL for (int i = 0; i < each; ++i) lengths[i] =
        a_lengths[min(first + place_in_tile(0, i), a_count - 1)];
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
    SETTLE(item);
    partial[item] = own[i];
    SYNC();
    if (item < across && top + place_in_tile(item, i) < a_count) {
      Neighbours all = no_neighbours();
      ROLLED_IF_LEAN for (int j = 0; j < across; ++j) all = nearest_of_both(all, partial[item * across + j]);
      found[group_index(1) * a_count + top + place_in_tile(item, i)] = all;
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
