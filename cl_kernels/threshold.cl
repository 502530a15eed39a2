#define GROUP 256
#include "cl_kernels/group/collectives.h"
#include "cl_kernels/math/bit_mask.h"
#include "cl_kernels/math/threshold.h"

kernel_of(GROUP, 1) void sum_evidence(global const uchar* evidence, int count, global int* partial_sums) {
  local int scratch[SCAN_SCRATCH];
  int sum = 0;
  for (int i = get_global_id(0); i < count; i += get_global_size(0))
    sum += min((int)evidence[i], (int)evidence_cap);
  group_scan(sum, &sum, scratch);
  if (get_local_id(0) == 0) partial_sums[get_group_id(0)] = sum;
}

// Each group adds up the partial sums for itself; each item then packs one word.
kernel_of(GROUP, 1) void pack_bits(global const uchar* evidence, MaskSize size,
                                   global const int* partial_sums, int partial_count, int min_threshold,
                                   global uint* weak, global uint* strong) {
  local int scratch[SCAN_SCRATCH];
  int sum;
  group_scan(get_local_id(0) < partial_count ? partial_sums[get_local_id(0)] : 0, &sum, scratch);
  const int threshold = evidence_threshold(sum, size.width * size.height, min_threshold);

  const int index = get_global_id(0), column = index % size.words, row = index / size.words;
  if (row >= size.height) return;
  uint weak_bits = 0, strong_bits = 0;
  UNROLL for (int bit = 0; bit < 32; ++bit) {
    const int value = evidence[row * size.width + min(32 * column + bit, size.width - 1)];
    weak_bits |= (uint)(value > threshold) << bit;
    strong_bits |= (uint)(value > strong_threshold(threshold)) << bit;
  }
  weak[index] = weak_bits & inside_bits(size, column);
  strong[index] = strong_bits & inside_bits(size, column);
}

// An item packs one word.
kernel void pack_mask(global const uchar* image, MaskSize size, int level, global uint* mask) {
  const int index = get_global_id(0), column = index % size.words, row = index / size.words;
  if (row >= size.height) return;
  uint bits = 0;
  UNROLL for (int bit = 0; bit < 32; ++bit) bits |=
      (uint)(image[row * size.width + min(32 * column + bit, size.width - 1)] > level) << bit;
  mask[index] = bits & inside_bits(size, column);
}
