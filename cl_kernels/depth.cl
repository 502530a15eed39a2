#include "cl_kernels/math/depth.h"

kernel void depth_of_picks(global const Pick* picks, global const uchar* image, int2 size, DepthRule rule,
                           global float* depth, global uchar* confidence) {
  const int x = get_global_id(0), y = get_global_id(1), at = y * size.x + x;
  if (x >= size.x || y >= size.y) return;
  const Depth own = depth_at(picks, image[at], size.x, size.y, x, y, rule);
  depth[at] = own.depth;
  confidence[at] = own.confidence;
}
