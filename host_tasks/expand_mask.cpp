#include "cl_kernels/math/bit_mask.h"
#include "host_tasks/motion.hpp"
#include "host_tasks/simd.hpp"

namespace marey::host {

using namespace math;

template <>
void expand_mask<this_isa>(const uint* mask, MaskSize size, int level, ImageView<uchar> image) {
  const int width = image.size.width;
  const auto first_pixel = [&](int cell) { return first_pixel_of_cell(cell, level, size.width, width); };
  parallel_for(image.size.height, 32, [&](int begin, int end) {
    for (int y = begin; y < end; ++y) {
      const int row = cell_of_pixel(y, level, size.height);
      if (y > begin && row == cell_of_pixel(y - 1, level, size.height)) {
        std::memcpy(image.row(y), image.row(y - 1), width);
        continue;
      }
      std::memset(image.row(y), 0, width);
      for (int column = 0; column < size.words; ++column) {
        FOR_EACH_RUN (run, mask[row * size.words + column]) {
          const int first = 32 * column + lowest_bit(run);
          std::memset(&image(first_pixel(first), y), 255,
                      first_pixel(first + popcount(run)) - first_pixel(first));
        }
      }
    }
  });
}

}  // namespace marey::host
