#include "cl_kernels/math/bit_mask.h"

// Dilation by a square, or with `flip` all ones erosion. An item makes one word.
kernel void morph(global const uint* mask, MaskSize size, int radius, uint flip, global uint* result) {
  const int index = get_global_id(0), column = index % size.words, row = index / size.words;
  if (row >= size.height) return;
  // Clamped, unconditional loads can all be in flight together.
  const int before = max(column - 1, 0), after = min(column + 1, size.words - 1);
  uint left = 0, centre = 0, right = 0;
  for (int y = max(row - radius, 0); y <= min(row + radius, size.height - 1); ++y) {
    left |= mask[y * size.words + before] ^ flip;
    centre |= mask[y * size.words + column] ^ flip;
    right |= mask[y * size.words + after] ^ flip;
  }
  const uint spread =
      dilate_along_row(left & inside_bits(size, column - 1), centre & inside_bits(size, column),
                       right & inside_bits(size, column + 1), radius);
  result[index] = (spread ^ flip) & inside_bits(size, column);
}

kernel void combine_masks(global const uint* a, global const uint* b, int words, int needs_both,
                          global uint* result) {
  const int index = get_global_id(0);
  if (index < words) result[index] = needs_both ? a[index] & b[index] : a[index] | b[index];
}
