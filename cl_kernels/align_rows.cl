#include "cl_kernels/math/align_rows.h"

kernel void align_rows(global const uchar* from, int2 size, global const RowOffset* offset,
                       global uchar* to) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= size.x || y >= size.y) return;
  const int index = y * size.x + x;
  to[index] = is_aligned(*offset)
                  ? from[index]
                  : cubic_pixel(from, size.x, size.y, row_source(size.x, size.y, *offset, x, y));
}
