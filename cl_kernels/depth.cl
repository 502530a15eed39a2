#include "cl_kernels/math/depth.h"

kernel void depth_of_picks(global const Pick* picks, int2 size, Sweep sweep, int least_confidence,
                           global float* depth, global uchar* confidence) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= size.x || y >= size.y) return;
  const Depth own = depth_at(picks, size.x, size.y, x, y, sweep);
  depth[y * size.x + x] = own.confidence >= least_confidence ? own.depth : 0.0f;
  confidence[y * size.x + x] = own.confidence;
}
