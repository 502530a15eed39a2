#include "cl_kernels/math/bit_mask.h"

/// A word of the mask's dilation by a square, or with `flip` all ones of its erosion.
MATH uint morphed_word(global const uint* mask, MaskSize size, int radius, uint flip, int column, int row) {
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
  return (spread ^ flip) & inside_bits(size, column);
}

// An item makes one word.
kernel void morph(global const uint* mask, MaskSize size, int radius, uint flip, global uint* result) {
  const int index = get_global_id(0), column = index % size.words, row = index / size.words;
  if (row < size.height) result[index] = morphed_word(mask, size, radius, flip, column, row);
}

// Closing, or with `flip` all ones opening. A group keeps its first pass, with a rim, in local memory.
kernel_of(8, 32) void morph_twice(global const uint* mask, MaskSize size, int radius, uint flip,
                                  global uint* result) {
  local uint first[32 + 2 * 31][8 + 2];
  const int lx = get_local_id(0), ly = get_local_id(1), x0 = group_index(0) * 8, y0 = group_index(1) * 32;
  for (int i = ly * 8 + lx; i < (32 + 2 * radius) * 10; i += 256) {
    const int column = x0 - 1 + i % 10, row = y0 - radius + i / 10;
    const uint inside = row >= 0 && row < size.height ? inside_bits(size, column) : 0U;
    first[i / 10][i % 10] =
        inside ? (morphed_word(mask, size, radius, flip, column, row) ^ ~flip) & inside : 0U;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (x0 + lx >= size.words || y0 + ly >= size.height) return;
  uint left = 0, centre = 0, right = 0;
  for (int y = ly; y <= ly + 2 * radius; ++y) {
    left |= first[y][lx];
    centre |= first[y][lx + 1];
    right |= first[y][lx + 2];
  }
  result[(y0 + ly) * size.words + x0 + lx] =
      (dilate_along_row(left, centre, right, radius) ^ ~flip) & inside_bits(size, x0 + lx);
}

kernel void combine_masks(global const uint* a, global const uint* b, int words, int needs_both,
                          global uint* result) {
  const int index = get_global_id(0);
  if (index < words) result[index] = needs_both ? a[index] & b[index] : a[index] | b[index];
}
