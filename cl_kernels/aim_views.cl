#include "cl_kernels/math/spans.h"

// A group makes one row of one view.
kernel_of(64, 1) void aim_views(global const uchar* images, global const Camera* cameras,
                                global const BodyState* state, Vec3 up, int rows, global uchar* aimed,
                                global Aim* aims) {
  const int row = group_index(0), view = group_index(1);
  const AimAxes axes = aim_axes(cameras + view, state, up);
  if (row == 0 && get_local_id(0) == 0) aims[view] = aim_of(cameras + view, axes);
  UNROLL for (int i = 0; i < aimed_side; i += 64) {
    const int x = i + get_local_id(0);
    aimed[(view * rows + row) * aimed_side + x] =
        aimed_pixel(cameras + view, axes, images, x + 0.5f, row_position(row, rows));
  }
}
