// Sums and scans over a one-dimensional work-group of GROUP items, in a fixed order. All items of the
// group must call them together.
#pragma once

#include "cl_kernels/math/real.h"

#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)

// Rows are padded so that the second stage's reads fall into different banks.
#define SUM_ROW (GROUP + 8)
#define SUM_SCRATCH(count) ((count) * (SUM_ROW + 8))

// The bound is a literal, because clang unrolls a function's loops before it knows the caller's `count`, and
// then leaves the values in memory.
#define FIRST_OF(i, count) UNROLL for (int i = 0; i < MAX_SUMS; ++i) if (i < (count))
#define MAX_SUMS 24

/// Replaces each of `count` values, at most MAX_SUMS, by its sum over the group. `scratch` holds
/// SUM_SCRATCH(capacity) floats, and can go straight into the next call.
MATH void group_sums(float* values, int count, local float* scratch, int capacity) {
  int item = get_local_id(0);
  SETTLE(item);
  local float* partial = scratch + capacity * SUM_ROW;
  FIRST_OF(i, count) scratch[i * SUM_ROW + item] = values[i];
  SYNC();
  for (int part = item; part < 8 * count; part += GROUP) {
    float sum = 0.0f;
    UNROLL for (int j = 0; j < GROUP; j += 8) sum += scratch[part / 8 * SUM_ROW + part % 8 + j];
    partial[part] = sum;
  }
  SYNC();
  FIRST_OF(i, count) {
    const float4 four = vload4(2 * i, partial) + vload4(2 * i + 1, partial);
    values[i] = (four.x + four.y) + (four.z + four.w);
    SETTLE(values[i]);
    UNIFORM(values[i]);
  }
}

#define SCAN_SCRATCH (GROUP + GROUP / 16)

/// Exclusive prefix sum of `value` over the group. `total` gets the sum over all items.
MATH int group_scan(int value, int* total, local int* scratch) {
  int item = get_local_id(0);
  SETTLE(item);
  local int* blocks = scratch + GROUP;
  scratch[item] = value;
  SYNC();
  int before = 0;
  for (int i = item & ~15; i < item; ++i) before += scratch[i];
  if (item % 16 == 15) blocks[item / 16] = before + value;
  SYNC();
  *total = 0;
  UNROLL for (int block = 0; block < GROUP / 16; ++block) {
    *total += blocks[block];
    before += block < item / 16 ? blocks[block] : 0;
  }
  return before;
}

/// Splits `count` elements into one contiguous range for each item, and returns this item's [x, y).
MATH int2 item_range(int count) {
  const int each = (count + GROUP - 1) / GROUP;
  const int first = min((int)get_local_id(0) * each, count);
  return (int2)(first, min(first + each, count));
}
