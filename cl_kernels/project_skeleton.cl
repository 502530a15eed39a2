#include "cl_kernels/math/skeleton.h"

kernel_of(64, 1) void project_skeleton(global const float* spheres, int parts, int cuboids,
                                       global const Camera* cameras, int views, global DrawnPart* drawn) {
  const int i = get_global_id(0);
  if (i < views * parts) drawn[i] = drawn_part(cameras + i / parts, spheres, parts, cuboids, i % parts);
}
