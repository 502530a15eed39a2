// Masks of one bit a cell, 32 cells a word with the leftmost in the lowest bit. Rows begin on a word,
// and the bits past a row's end are zero.
#pragma once

#include "cl_kernels/math/real.h"
#include "cl_kernels/records/motion_settings.h"

MATH_BEGIN

/// The bits of word `column` that lie inside the mask.
MATH uint inside_bits(MaskSize size, int column) {
  const int left = size.width - 32 * column;
  return column < 0 || left <= 0 ? 0U : left >= 32 ? ~0U : (1U << left) - 1U;
}

/// A word, inverted if `flip` is all ones; zero outside the mask either way.
MATH uint mask_word(GLOBAL const uint* mask, MaskSize size, int column, int row, uint flip) {
  const uint inside = row >= 0 && row < size.height ? inside_bits(size, column) : 0U;
  return inside ? (mask[row * size.words + column] ^ flip) & inside : 0U;
}

/// The centre word, dilated along its row by a radius under 32.
MATH word dilate_along_row(word left, word centre, word right, int radius) {
  word spread = centre;
  for (int i = 1; i <= radius; ++i)
    spread |= centre << i | centre >> i | left >> (32 - i) | right << (32 - i);
  return spread;
}

MATH int lowest_bit(uint bits) { return 31 - clz(bits & (0U - bits)); }

/// The lowest run of adjacent ones.
MATH uint lowest_run(uint bits) { return bits & ~(bits + (bits & (0U - bits))); }

#define FOR_EACH_RUN(run, bits) \
  for (uint rest = (bits), run = lowest_run(rest); rest; rest ^= run, run = lowest_run(rest))

/// Where the run of ones that holds `bit` begins.
MATH int run_start(uint bits, int bit) { return 32 - clz(~bits & ((1U << bit) - 1U)); }

// A mask made at a pyramid level has a cell for each of that level's pixels, centred on it.
MATH int cell_of_pixel(int pixel, int level, int cells) {
  return min((pixel + (1 << level) / 2) >> level, cells - 1);
}
MATH int first_pixel_of_cell(int cell, int level, int cells, int pixels) {
  return cell == 0 ? 0 : cell == cells ? pixels : (cell << level) - (1 << level) / 2;
}

MATH_END
