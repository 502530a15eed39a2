#include "cl_kernels/group/list.h"
#include "cl_kernels/math/corners.h"

kernel void refine_corners(global const uchar* image, int2 size, global const List* corners,
                           global List* refined) {
  const uint i = get_global_id(0);
  if (i == 0) *refined = *corners;
  if (i < corners->count)
    ITEMS(Corner, refined)[i] = refined_corner(ITEMS(const Corner, corners)[i], image, size.x, size.y);
}
