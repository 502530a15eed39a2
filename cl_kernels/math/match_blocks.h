// Block matching: searches for a block of the left image along the same rows of the right one.
//
// A strip is eight rows. Each of its columns is described by the signs of its pixels' gradients, which makes
// 16 bits, and a block by those of its eight columns.
#pragma once

#include "cl_kernels/math/memory.h"
#include "cl_kernels/records/volume.h"

MATH_BEGIN

typedef struct {
  ulong low, high;
} BlockSigns;

MATH int count_bits(ulong bits) {
#ifdef __OPENCL_C_VERSION__
  return (int)popcount(bits);
#else
  return std::popcount(bits);
#endif
}

/// The two bits of a pixel in row `row` of its strip.
MATH int gradient_signs(uchar left, uchar right, uchar above, uchar below, int row) {
  return (right > left ? 1 << row : 0) | (below > above ? 256 << row : 0);
}

MATH BlockSigns block_signs(GLOBAL const unsigned short* strip, int x) {
#ifdef MAREY_LANES
  return load_as<BlockSigns>(strip + x);
#else
  BlockSigns signs = {0, 0};
  UNROLL for (int i = 0; i < 4; ++i) {
    signs.low |= (ulong)strip[x + i] << 16 * i;
    signs.high |= (ulong)strip[x + 4 + i] << 16 * i;
  }
  return signs;
#endif
}

/// The block at `x`, given the one a column before it. On a device, that saves all loads but one.
MATH BlockSigns next_block_signs(BlockSigns before, GLOBAL const unsigned short* strip, int x) {
#ifdef __OPENCL_C_VERSION__
  // Shifting two words into each other gives an instruction that Oclgrind lacks.
  const ushort4 low = as_ushort4(before.low), high = as_ushort4(before.high);
  const BlockSigns moved = {as_ulong((ushort4)(low.yzw, high.x)),
                            as_ulong((ushort4)(high.yzw, strip[x + block_side - 1]))};
  return moved;
#else
  (void)before;
  return block_signs(strip, x);
#endif
}

/// The best match among the disparities that keep the block at `x` inside the image. Ties go to the largest.
MATH BlockMatch best_block(BlockSigns own, GLOBAL const unsigned short* strip, int width, int x,
                           int min_disparity, int max_disparity) {
  const int first = max(x - max_disparity, 0), last = min(x - min_disparity, width - block_side);
  BlockMatch best = {0, no_block_distance};
  if (first > last) return best;
  BlockSigns other = block_signs(strip, first);
  int best_key = no_block_distance << 16;
  for (int column = first; column <= last; ++column) {
    const int distance = count_bits(own.low ^ other.low) + count_bits(own.high ^ other.high);
    best_key = min(best_key, distance << 16 | column);
    other = next_block_signs(other, strip, column + 1);  // The last one is read, but not used.
  }
  best.disparity = (short)(x - (best_key & 0xffff));
  best.distance = (short)(best_key >> 16);
  return best;
}

MATH int is_flat_block(GLOBAL const uchar* block, int width) {
  int steps = 0;
  for (int y = 0; y < block_side; ++y) {
    UNROLL for (int x = 2; x < block_side; ++x) {
      const int step = block[y * width + x] - block[y * width + x - 2];
      steps += absolute(step);
    }
  }
  return steps < min_block_gradient * block_side * (block_side - 2);
}

/// Matches the block in `column` and `row` of the grid of blocks. It first tries near the disparity in
/// `coarse`, and searches the whole range only if that fails.
MATH BlockMatch search_for_block(GLOBAL const uchar* left, GLOBAL const unsigned short* left_strip,
                                 GLOBAL const unsigned short* strip, GLOBAL const float* coarse,
                                 BlockSearch search, int column, int row) {
  const int x = column * block_side, y = row * block_side, width = search.width;
  const BlockSigns own = block_signs(left_strip, x);

  const int coarse_x = (x + block_side / 2) * search.coarse_width / width;
  const int coarse_y = (y + block_side / 2) * search.coarse_height / search.height;
  const int expected = (int)coarse[coarse_y * search.coarse_width + coarse_x] * width / search.coarse_width;
  const int reach = width / search.coarse_width + 2;
  const BlockMatch nearby = best_block(own, strip, width, x, expected - reach, expected + reach);
  if (nearby.distance <= max_block_distance || is_flat_block(left + y * width + x, width)) return nearby;
  return best_block(own, strip, width, x, search.min_disparity, search.max_disparity);
}

MATH_END
