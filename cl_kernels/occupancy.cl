#include "cl_kernels/math/occupancy.h"

// An item fuses a column of DEPTH voxels along z, which share each camera's numbers.
kernel void occupancy(global const uchar* silhouettes, global const Camera* cameras, int views,
                      global const GridPlace* grid_place, int nx, int ny, int nz, FusionRule rule,
                      global uchar* grid) {
  const int x = get_global_id(0), y = get_global_id(1) % ny, z = get_global_id(1) / ny * DEPTH;
  if (x >= nx || z >= nz) return;
  const GridPlace place = *grid_place;

  Fusion fusions[DEPTH];
  UNROLL for (int i = 0; i < DEPTH; ++i) fusions[i] = no_views(rule);
  int carved = 0;
  for (int view = 0; view < views && !carved; ++view) {
    const Vec3 first = camera_point(cameras + view, voxel_centre(place, x, y, z));
    const Vec3 step = camera_direction(cameras + view, vec3(0.0f, 0.0f, place.spacing));
    carved = 1;
    UNROLL for (int i = 0; i < DEPTH; ++i) {
      fusions[i] = with_view(fusions[i], rule, cameras + view, silhouettes, plus(first, times(step, i)));
      carved &= is_carved(fusions[i], rule);
    }
  }
  UNROLL for (int i = 0; i < DEPTH; ++i) {
    if (z + i < nz) grid[((z + i) * ny + y) * nx + x] = occupancy_byte(fusions[i], rule, views);
  }
}
