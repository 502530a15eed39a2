#include "cl_kernels/math/strokes.h"

#include "host_tasks/yuv_blocks.hpp"

namespace marey::host {

using namespace math;

template <>
void draw_strokes<this_isa>(HostContext& host, Nv12<const uchar> from, YuvMatrix matrix,
                            ListView<const Stroke> strokes, Nv12<uchar> to) {
  // Rows are padded, so that whole vectors can be stored.
  const Size size = to.luma.size;
  const int stride = size.width + 2 * lanes;
  const ImageView<uchar> ink{host.scratch<uchar>(std::int64_t{stride} * size.height).data(), size, stride};
  parallel_bands(size.height, 64, [&](int begin, int end) {
    std::fill(ink.row(begin), ink.row(end), 0);
    for (const Stroke stroke : strokes) {
      const InkSpan rows = stroke_rows(stroke, size.height);
      for (int y = max(rows.first, begin); y < min(rows.end, end); ++y) {
        const InkSpan columns = stroke_columns(stroke, y, size.width);
        for (int x = columns.first; x < columns.end; x += lanes) {
          const whole own = ink_of(stroke, to_real(lane_indices(x)), to_real(y));
          store_bytes(&ink(x, y), max(own, load_bytes(&ink(x, y))), lanes);
        }
      }
    }
  });
  paint_by_bytes(
      from, matrix, ink, to, [](whole own) { return ink_colour(own); },
      [](whole own) { return ink_alpha(own); });
}

}  // namespace marey::host
