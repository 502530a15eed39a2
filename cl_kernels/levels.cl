// Per-pixel filters. An item handles whole words, and may write into the padding at a buffer's end.
#include "cl_kernels/math/pixels.h"
#include "cl_kernels/math/triples.h"

#define GROUP 256
#include "cl_kernels/group/collectives.h"

MATH int4 four_pixels(global const uint* image, int index) {
  if (CHANNELS == 1) return convert_int4(as_uchar4(image[index]));
  return unpack_triples(vload3(index, image));
}

MATH int4 four_greys(int4 p) {
  return (int4)(grey_of(p.x, CHANNELS), grey_of(p.y, CHANNELS), grey_of(p.z, CHANNELS),
                grey_of(p.w, CHANNELS));
}

kernel void to_grey(global const uint* image, int pixels, global uchar4* grey) {
  const int i = get_global_id(0);
  if (4 * i < pixels) grey[i] = convert_uchar4(four_greys(four_pixels(image, i)));
}

kernel void threshold_levels(global const uchar16* image, int pixels, int level, global uchar16* mask) {
  const int i = get_global_id(0);
  if (16 * i < pixels) mask[i] = as_uchar16(image[i] > (uchar)level);
}

kernel_of(GROUP, 1) void clear_counts(global int* counts) { counts[get_local_id(0)] = 0; }

// Neighbouring items use different copies of the histogram, since neighbouring pixels often share a bin.
#define COPIES 8

kernel_of(GROUP, 1) void count_levels(global const uint* image, int pixels, global int* counts) {
  local int own[grey_levels][COPIES];
  const int item = get_local_id(0), copy = item % COPIES;
  UNROLL for (int i = 0; i < COPIES; ++i) own[item / COPIES + i * GROUP / COPIES][copy] = 0;
  SYNC();
  for (int i = get_global_id(0); 4 * i < pixels; i += get_global_size(0)) {
    const int4 levels = four_greys(four_pixels(image, i));
    atomic_inc(&own[levels.x][copy]);
    if (4 * i + 1 < pixels) atomic_inc(&own[levels.y][copy]);
    if (4 * i + 2 < pixels) atomic_inc(&own[levels.z][copy]);
    if (4 * i + 3 < pixels) atomic_inc(&own[levels.w][copy]);
  }
  SYNC();
  int sum = 0;
  UNROLL for (int i = 0; i < COPIES; ++i) sum += own[item][(item + i) % COPIES];
  if (sum > 0) atomic_add(counts + item, sum);
}

// Each group makes the table for itself, which costs less than a launch.
kernel_of(GROUP, 1) void equalise(global const uint* image, int pixels, global const int* counts,
                                  global uint* equalised) {
  local int scratch[SCAN_SCRATCH], table[grey_levels], darkest;
  const int level = get_local_id(0), count = counts[level];
  int total;
  const int before = group_scan(count, &total, scratch);
  if (before == 0 && count > 0) darkest = count;
  SYNC();
  table[level] = equalised_level(level, before + count, darkest, total);
  SYNC();
  for (int i = get_global_id(0); 4 * i < pixels; i += get_global_size(0)) {
    const int4 p = four_pixels(image, i), g = four_greys(p);
    const uint4 e =
        (uint4)(with_levels(p.x, g.x, table[g.x], CHANNELS), with_levels(p.y, g.y, table[g.y], CHANNELS),
                with_levels(p.z, g.z, table[g.z], CHANNELS), with_levels(p.w, g.w, table[g.w], CHANNELS));
    if (CHANNELS == 1) {
      equalised[i] = as_uint(convert_uchar4(e));
    } else {
      vstore3(pack_triples(e), i, equalised);
    }
  }
}
