#include "cl_kernels/math/align_rows.h"

#include "host_tasks/simd.hpp"
#include "host_tasks/volume.hpp"

namespace marey::host {

using namespace math;

namespace {

/// Whether the lanes' sources follow each other in one row, away from the border. Nearly all do.
bool is_one_inner_run(const RowSource& source, Size size) {
  const int column = source.column[0], row = source.row[0];
  return column >= 1 && column + lanes + 2 <= size.width && row >= 1 && row + 3 <= size.height &&
         !any_lane((source.column != lane_indices(column)) | (source.row != row));
}

/// `cubic_pixel` for such a run, with plain loads in place of gathers.
whole cubic_run(ImageView<const uchar> image, const RowSource& source) {
  real rows[4];
  UNROLL for (int j = 0; j < 4; ++j) {
    real taps[4];
    UNROLL for (int i = 0; i < 4; ++i) taps[i] =
        load(&image(source.column[0] + i - 1, source.row[0] + j - 1));
    rows[j] = catmull_rom(taps, source.right);
  }
  return rounded_byte(catmull_rom(rows, source.down));
}

}  // namespace

template <>
void align_rows<this_isa>(ImageView<const uchar> from, RowOffset offset, ImageView<uchar> to) {
  parallel_for(from.size.height, 32, [=](int begin, int end) {
    const auto [width, height] = from.size;
    for (int y = begin; y < end; ++y) {
      if (is_aligned(offset) != 0) {
        std::copy_n(from.row(y), width, to.row(y));
        continue;
      }
      for (int x = 0; x < width; x += lanes) {
        const RowSource source =
            row_source(width, height, offset, to_real(lane_indices(x)), splat(to_real(y)));
        const whole pixels = is_one_inner_run(source, from.size)
                                 ? cubic_run(from, source)
                                 : cubic_pixel(from.data, width, height, source);
        store_bytes(&to(x, y), pixels, width - x);
      }
    }
  });
}

}  // namespace marey::host
