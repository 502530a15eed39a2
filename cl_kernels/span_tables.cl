#define GROUP 64
#include "cl_kernels/group/collectives.h"
#include "cl_kernels/math/spans.h"

#define EACH (aimed_side / GROUP)

// A group makes one row's table.
kernel_of(GROUP, 1) void span_tables(global const uchar* aimed, global int* tables) {
  local int scratch[SCAN_SCRATCH];
  const int first = get_local_id(0) * EACH;
  global const uchar* row = aimed + group_index(0) * aimed_side;
  global int* table = tables + group_index(0) * table_pitch;

  int weight = 0, foreground = 0;
  UNROLL for (int i = 0; i < EACH; ++i) {
    weight += pixel_weight(row[first + i]);
    foreground += pixel_foreground(row[first + i]);
  }
  group_scan(foreground, &foreground, scratch);
  int sum = group_scan(weight, &weight, scratch);
  UNROLL for (int i = 0; i < EACH; ++i) {
    table[first + i] = table_entry(sum, pixel_weight(row[first + i]));
    sum += pixel_weight(row[first + i]);
  }
  if (first == 0) vstore4((int4)(table_entry(weight, 0), foreground, 0, 0), 0, table + aimed_side);
}
