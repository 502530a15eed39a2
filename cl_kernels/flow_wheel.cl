#define GROUP 256
#include "cl_kernels/math/flow_wheel.h"

#include "cl_kernels/group/collectives.h"

kernel_of(GROUP, 1) void measure_flow(global const FlowVector* flow, int2 size, global const FlowScale* last,
                                      int settling_frames, global FlowScale* next) {
  local int counts[flow_length_bins], scratch[SCAN_SCRATCH];
  const int2 own = item_range(flow_length_bins);
  for (int bin = own.x; bin < own.y; ++bin) counts[bin] = 0;
  SYNC();
  const int columns = flow_sample_count(size.x), samples = columns * flow_sample_count(size.y);
  for (int i = get_local_id(0); i < samples; i += GROUP)
    atomic_inc(counts + flow_length_bin(flow[(i / columns * size.x + i % columns) * flow_sample_spacing]));
  SYNC();

  int sum = 0, total;
  for (int bin = own.x; bin < own.y; ++bin) sum += counts[bin];
  int below = group_scan(sum, &total, scratch);
  const int rank = samples - 1 - samples / 100;
  for (int bin = own.x; bin < own.y; below += counts[bin++]) {
    if (below <= rank && rank < below + counts[bin]) *next = next_flow_scale(*last, bin, settling_frames);
  }
}

kernel void paint_flow(global const FlowVector* flow, int pixels, global const FlowScale* scale,
                       global const uchar* valid, int has_valid, global uchar* picture) {
  const int i = get_global_id(0);
  if (i >= pixels) return;
  store_pixel(picture, i, 3,
              has_valid && valid[i] == 0 ? 0 : wheel_colour(flow[i].u, flow[i].v, scale->full_px));
}
