#include "cl_kernels/math/person_cues.h"

#define PARTICLES 8

// An item places one marker of one particle.
kernel_of(PARTICLES,
          marker_count) void score_keypoints(global const BodyModel* model, global const BodyState* state,
                                             global const float* particles, int stride,
                                             global const PersonCues* cues, int views,
                                             global const float* earlier_costs, global float* costs) {
  local float terms[marker_count][PARTICLES];
  const int particle = get_global_id(0), own = get_local_id(0), marker = get_local_id(1);
  const Posed body = {state, particles + particle, stride};
  int joint = cues->markers[marker].joint;
  Rigid frame = parent_from_joint(model, joint, body);
  while ((joint = model->joints[joint].parent) >= 0)
    frame = followed_by(frame, parent_from_joint(model, joint, body));
  terms[marker][own] = marker_cost(cues, views, marker, frame);
  barrier(CLK_LOCAL_MEM_FENCE);

  if (marker > 0) return;
  float cost = earlier_costs[particle];
  UNROLL for (int i = 0; i < marker_count; ++i) cost += terms[i][own];
  costs[particle] = cost;
}

// A group makes one row of one view.
kernel_of(64, 1) void aim_masks(global const uchar* masks, global const Camera* cameras,
                                global const BodyState* state, global const PersonCues* cues, Vec3 up,
                                int rows, global uchar* aimed, global Aim* aims) {
  const int row = group_index(0), view = group_index(1);
  const AimAxes axes = aim_axes(cameras + view, state, up);
  if (row == 0 && get_local_id(0) == 0) aims[view] = aim_of(cameras + view, axes);
  for (int x = get_local_id(0); x < aimed_side; x += 64) {
    aimed[(view * rows + row) * aimed_side + x] =
        aimed_mask_pixel(cameras + view, axes, cues->masks + view,
                         masks + view * landmark_side * landmark_side, x + 0.5f, row_position(row, rows));
  }
}

// A group makes one row of one view.
kernel_of(64, 1) void hide_others(global const uchar* aimed, global const Aim* aims,
                                  global const PersonCues* cues, int rows, global uchar* shown) {
  local RowSpan spans[max_obstacles];
  const int row = group_index(0), view = group_index(1), count = cues->obstacle_count;
  for (int i = get_local_id(0); i < count; i += 64) {
    spans[i] = obstacle_span(aims + view, cues->obstacles + i, row_position(row, rows));
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int x = get_local_id(0); x < aimed_side; x += 64) {
    int is_hidden = cues->ignored_views >> view & 1;
    for (int i = 0; i < count; ++i)
      is_hidden |= x >= (int)(spans[i].left + 0.5f) && x < (int)(spans[i].right + 0.5f);
    const int at = (view * rows + row) * aimed_side + x;
    shown[at] = is_hidden ? unseen_pixel : aimed[at];
  }
}
