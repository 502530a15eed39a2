#define GROUP 256
#include "cl_kernels/group/collectives.h"
#include "cl_kernels/math/fit.h"

#define ITEMS_A_ROW (GROUP / fit_band)
#define COUNTS (int)(sizeof(FitCounts) / sizeof(int))

// A group counts one band of rows in one view.
kernel_of(GROUP, 1) void count_fit(global const BodyModel* model, global const float* spheres,
                                   global const Aim* aims, global const uchar* aimed, int rows,
                                   global int* bands) {
  local PixelSpan spans[fit_band][max_parts];
  local int sums[COUNTS];
  const int item = get_local_id(0), view = group_index(1);
  const int line = item / ITEMS_A_ROW, column = item % ITEMS_A_ROW;
  const int row = counted_row(group_index(0) * fit_band + line, rows);
  if (column < model->part_count)
    spans[line][column] =
        part_pixels(model, part_outline(model, spheres, aims + view, column), row_position(row, rows));
  if (item < COUNTS) sums[item] = 0;
  SYNC();

  union {
    FitCounts counts;
    int flat[COUNTS];
  } own = {{0}};
  for (int x = column; row < rows && x < aimed_side; x += ITEMS_A_ROW) {
    int covering = 0;
    for (int part = 0; part < model->part_count; ++part)
      covering |= (x >= spans[line][part].first && x < spans[line][part].end) << model->part_groups[part];
    count_pixel(&own.counts, aimed[(view * rows + row) * aimed_side + x], covering);
  }
  UNROLL for (int i = 0; i < COUNTS; ++i) {
    if (own.flat[i] != 0) atomic_add(sums + i, own.flat[i]);
  }
  SYNC();
  if (item < COUNTS) bands[(view * fit_bands + group_index(0)) * COUNTS + item] = sums[item];
}
