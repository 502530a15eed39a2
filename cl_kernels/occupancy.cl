#include "cl_kernels/math/occupancy.h"

MATH int bricks_along(int voxels) { return (voxels + brick_side - 1) / brick_side; }

// An item looks at one brick in one view.
kernel void find_blank_bricks(global const ulong* silhouettes, global const Camera* cameras, int views,
                              global const GridPlace* place, int nx, int ny, int end, global uchar* blanks) {
  const int brick = get_global_id(0), view = get_global_id(1), row = brick / bricks_along(nx);
  if (brick >= end || view >= views) return;
  const int x = brick % bricks_along(nx) * brick_side, y = row % bricks_along(ny) * brick_side,
            z = row / bricks_along(ny) * brick_depth;
  const BrickBox box = brick_box(cameras + view, *place, x, y, z);
  blanks[brick * views + view] =
      is_blank(silhouettes, cameras + view, box.left, box.top, box.right, box.bottom);
}

// An item fuses a brick's column of voxels along z, so that each camera's parameters are loaded once for all.
kernel void occupancy(global const uchar* silhouettes, global const Camera* cameras, int views,
                      global const GridPlace* grid_place, global const uchar* blanks, int nx, int ny, int nz,
                      int end_slab, FusionRule rule, global uchar* grid) {
  const int x = get_global_id(0), y = get_global_id(1) % ny, slab = get_global_id(1) / ny,
            z = slab * brick_depth;
  if (x >= nx || slab >= end_slab) return;
  const int brick = (slab * bricks_along(ny) + y / brick_side) * bricks_along(nx) + x / brick_side;
  int blank_views = 0;
  for (int view = 0; view < views; ++view) blank_views += blanks[brick * views + view];

  int carved = blank_views >= views_that_carve(rule);
  const GridPlace place = *grid_place;
  Fusion fusions[brick_depth];
  UNROLL for (int i = 0; i < brick_depth; ++i) fusions[i] = no_views(rule);
  for (int view = 0; view < views && !carved; ++view) {
    const Vec3 first = camera_point(cameras + view, voxel_centre(place, x, y, z));
    const Vec3 step = camera_direction(cameras + view, vec3(0.0f, 0.0f, place.spacing));
    carved = 1;
    UNROLL for (int i = 0; i < brick_depth; ++i) {
      fusions[i] = with_view(fusions[i], rule, cameras + view, silhouettes, plus(first, times(step, i)));
      carved &= is_carved(fusions[i], rule);
    }
  }
  int bytes[brick_depth] = {0};
  if (!carved) {
    UNROLL for (int i = 0; i < brick_depth; ++i) bytes[i] = occupancy_byte(fusions[i], rule, views);
  }
  UNROLL for (int i = 0; i < brick_depth; ++i) {
    if (z + i < nz) grid[((z + i) * ny + y) * nx + x] = bytes[i];
  }
}
