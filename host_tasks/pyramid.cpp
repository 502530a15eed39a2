#include "cl_kernels/math/pyramid.h"

#include "host_tasks/motion.hpp"
#include "host_tasks/simd.hpp"

namespace marey::host {

using namespace math;

template <>
void halve<this_isa>(Grey from, ImageView<uchar> to, uchar* copy) {
  parallel_for(to.size.height, max((1 << 14) / to.size.width, 1), [&](int begin, int end) {
    const int width = from.size.width;
    const int half_width = to.size.width;
    auto* __restrict down = thread_scratch<std::uint16_t>(width + 6) + 2;
    for (int y = begin; y < end; ++y) {
      // Blur down the columns, where the pixels are contiguous and 16 bits suffice.
      const uchar* rows[5];
      for (int i = 0; i < 5; ++i) rows[i] = from.row(mirror(2 * y - 2 + i, from.size.height));
      for (int x = 0; x < width; ++x) {
        down[x] =
            static_cast<std::uint16_t>(binomial5(rows[0][x], rows[1][x], rows[2][x], rows[3][x], rows[4][x]));
      }
      for (int row = 2 * y; copy != nullptr && row < min(2 * y + 2, from.size.height); ++row)
        std::memcpy(copy + std::ptrdiff_t{row} * width, from.row(row), width);
      for (const int x : {-2, -1, width, width + 1}) down[x] = down[mirror(x, width)];

      uchar* __restrict out = to.row(y);
      for (std::ptrdiff_t x = 0; x < half_width; ++x) {
        const std::uint16_t* p = down + 2 * x;
        out[x] = static_cast<std::uint16_t>(binomial5(p[-2], p[-1], p[0], p[1], p[2]) + 128) >> 8;
      }
    }
  });
}

}  // namespace marey::host
