#include "cl_kernels/math/fit.h"
#include "host_tasks/body.hpp"
#include "host_tasks/simd.hpp"

namespace marey::host {

using namespace math;

template <>
void count_fit<this_isa>(const BodyModel& model, const float* spheres, std::span<const Aim> aims,
                         ImageView<const uchar> aimed, FitCounts* bands) {
  const int views = static_cast<int>(aims.size()), rows = aimed.size.height / views;
  parallel_for(views, 1, [&](int begin, int end) {
    for (int view = begin; view < end; ++view) {
      PartOutline outlines[max_parts];
      for (int part = 0; part < model.part_count; ++part)
        outlines[part] = part_outline(&model, spheres, &aims[view], part);

      std::fill_n(bands + std::ptrdiff_t{view} * fit_bands, fit_bands, FitCounts{});
      for (int counted = 0; counted < min(rows, fit_rows); ++counted) {
        const int row = counted_row(counted, rows);
        uchar covering[aimed_side] = {};
        for (int part = 0; part < model.part_count; ++part) {
          const PixelSpan span = part_pixels(&model, outlines[part], row_position(row, rows));
          for (int x = span.first; x < span.end; ++x) covering[x] |= 1U << model.part_groups[part];
        }
        FitCounts counts = bands[view * fit_bands + counted / fit_band];
        const uchar* coverage = aimed.row(view * rows + row);
        for (int x = 0; x < aimed_side; ++x) count_pixel(&counts, coverage[x], covering[x]);
        bands[view * fit_bands + counted / fit_band] = counts;
      }
    }
  });
}

}  // namespace marey::host
