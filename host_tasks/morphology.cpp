#include "cl_kernels/math/bit_mask.h"
#include "host_tasks/motion.hpp"
#include "host_tasks/simd.hpp"

namespace marey::host {

using namespace math;

template <>
void morph<this_isa>(const uint* mask, MaskSize size, int radius, uint flip, uint* result) {
  parallel_for(size.height, 512, [&](int begin, int end) {
    // Spread down the columns into a row with an empty word at each end, and then along that row.
    uint* __restrict down = thread_scratch<uint>(size.words + 2) + 1;
    for (int row = begin; row < end; ++row) {
      std::fill_n(down - 1, size.words + 2, 0U);
      for (int y = max(row - radius, 0); y <= min(row + radius, size.height - 1); ++y) {
        for (int column = 0; column < size.words; ++column)
          down[column] |= mask[y * size.words + column] ^ flip;
      }
      down[size.words - 1] &= inside_bits(size, size.words - 1);
      for (int column = 0; column < size.words; ++column) {
        const uint spread = spread_along_row(down[column - 1], down[column], down[column + 1], radius);
        result[row * size.words + column] = (spread ^ flip) & inside_bits(size, column);
      }
    }
  });
}

}  // namespace marey::host
