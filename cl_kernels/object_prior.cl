#define GROUP 256
#include "cl_kernels/group/collectives.h"
#include "cl_kernels/math/object_prior.h"

// An item goes along a row and back, or in odd passes a column.
kernel void spread_barriers(global const uchar* restrict image, global const uchar* restrict hints, int2 size,
                            int pass, global Barrier* restrict barriers) {
  const int is_vertical = pass % 2, line = get_global_id(0), length = is_vertical ? size.y : size.x,
            stride = is_vertical ? size.x : 1;
  if (line >= (is_vertical ? size.x : size.y)) return;
  Barrier last = no_barrier(0, hint_unknown);
  int at = is_vertical ? line : line * size.x;
  _Pragma("unroll 4") for (int i = 0; i < length; ++i, at += stride) {
    const int pixel = gather_pixel(image, at, 3);
    barriers[at] = last = lower_barrier(pass > 0 ? barriers[at] : no_barrier(pixel, hints[at]), last, pixel);
  }
  _Pragma("unroll 4") for (int i = 0; i < length; ++i) {
    at -= stride;
    barriers[at] = last = lower_barrier(barriers[at], last, gather_pixel(image, at, 3));
  }
}

kernel_of(GROUP, 1) void scale_barriers(global const Barrier* barriers, global const uchar* hints, int pixels,
                                        global uchar* distances) {
  local int scratch[2][SCAN_SCRATCH];
  int sum = 0, count = 0;
  _Pragma("unroll 4") for (int at = get_local_id(0); at < pixels; at += GROUP) {
    sum += barrier_height(barriers[at]);
    count += hints[at] != hint_background;
  }
  group_scan(sum, &sum, scratch[0]);
  group_scan(count, &count, scratch[1]);
  const int mean = sum / max(count, 1) + 1;
  _Pragma("unroll 4") for (int at = get_local_id(0); at < pixels; at += GROUP) distances[at] =
      min(128 * barrier_height(barriers[at]) / mean, 255);
}

kernel void object_priors(global const uchar* hints, global const uchar* barriers, int2 size,
                          PriorRules rules, global float* priors, global uchar* labels) {
  const int x = get_global_id(0), y = get_global_id(1), at = y * size.x + x;
  if (x >= size.x || y >= size.y) return;
  const float prior = object_prior(x, y, hints[at], barriers[at], rules);
  priors[at] = prior;
  labels[at] = rounded_byte(255.0f * (0.5f + prior));
}
