#include "cl_kernels/math/bit_mask.h"

// An item packs one word.
kernel void pack_mask(global const uchar* image, MaskSize size, int level, global uint* mask) {
  const int index = get_global_id(0), column = index % size.words, row = index / size.words;
  if (row >= size.height) return;
  uint bits = 0;
  UNROLL for (int bit = 0; bit < 32; ++bit) bits |=
      (uint)(image[row * size.width + min(32 * column + bit, size.width - 1)] > level) << bit;
  mask[index] = bits & inside_bits(size, column);
}
