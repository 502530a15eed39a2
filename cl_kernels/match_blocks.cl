#include "cl_kernels/math/match_blocks.h"

/// An item for each column of each strip.
kernel void sign_strips(global const uchar* image, int2 size, global ushort* signs) {
  const int x = get_global_id(0), strip = get_global_id(1);
  if (x >= size.x || strip >= size.y / block_side) return;
  int bits = 0;
  UNROLL for (int row = 0; row < block_side; ++row) {
    const int y = strip * block_side + row;
    bits |=
        gradient_signs(image[y * size.x + max(x - 1, 0)], image[y * size.x + min(x + 1, size.x - 1)],
                       image[max(y - 1, 0) * size.x + x], image[min(y + 1, size.y - 1) * size.x + x], row);
  }
  signs[strip * size.x + x] = bits;
}

kernel void match_blocks(global const uchar* left, global const ushort* left_signs,
                         global const ushort* right_signs, global const float* coarse, BlockSearch search,
                         global BlockMatch* matches) {
  const int column = get_global_id(0), row = get_global_id(1), columns = search.width / block_side;
  if (column >= columns || row >= search.height / block_side) return;
  const int strip = row * search.width;
  matches[row * columns + column] =
      search_for_block(left, left_signs + strip, right_signs + strip, coarse, search, column, row);
}
