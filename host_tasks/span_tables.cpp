#include "cl_kernels/math/spans.h"
#include "host_tasks/body.hpp"
#include "host_tasks/simd.hpp"

namespace marey::host {

using namespace math;

template <>
void span_tables<this_isa>(ImageView<const uchar> aimed, int* tables) {
  parallel_for(aimed.size.height, 64, [&](int begin, int end) {
    for (int y = begin; y < end; ++y) {
      const uchar* __restrict row = aimed.row(y);
      int* __restrict table = tables + std::ptrdiff_t{y} * table_pitch;
      int foreground = 0;
      for (int x = 0; x < aimed_side; ++x) {
        table[x] = pixel_weight(row[x]);
        foreground += pixel_foreground(row[x]);
      }
      std::fill(table + aimed_side, table + table_pitch, 0);
      for (int x = 0, sum = 0; x <= aimed_side; ++x)
        sum += std::exchange(table[x], table_entry(sum, table[x]));
      table[table_foreground] = foreground;
    }
  });
}

}  // namespace marey::host
