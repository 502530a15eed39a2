#include "cl_kernels/math/arm_edges.h"

#define SHARES 8

// Each column of the group takes one particle, and splits its arms and views among its items.
FOUR_WAVES
kernel_of(16, SHARES) void score_arm_edges(global const BodyModel* model, global const float* spheres,
                                           int stride, global const Camera* cameras, int views,
                                           global const uchar* colours, global const float* earlier,
                                           global float* costs) {
  local float shares[SHARES][16];
  const int particle = get_global_id(0), share = get_local_id(1);
  float sum = 0.0f;
  for (int i = share; i < 2 * views; i += SHARES) {
    global const Camera* camera = cameras + i / 2;
#if LEAN  // No room for the trunk's parts, so they are projected again for each part of the arm.
    _Pragma("unroll 1") for (int k = 0; k < arm_parts; ++k) {
      const ProjectedPart arm = project_part(camera, spheres + particle, stride, model->arms[i % 2][k]);
      int overlaps = 0;
      _Pragma("unroll 1") for (int part = 0; part < trunk_parts; ++part) {
        SETTLE(camera);
        overlaps |= overlaps_with(arm, project_part(camera, spheres + particle, stride, model->trunk[part]));
      }
      sum += arm_edge_cost(camera, colours, arm, overlaps);
    }
#else
    ProjectedPart trunk[trunk_parts];
    UNROLL for (int k = 0; k < trunk_parts; ++k) trunk[k] =
        project_part(camera, spheres + particle, stride, model->trunk[k]);
    for (int k = 0; k < arm_parts; ++k) {
      const ProjectedPart arm = project_part(camera, spheres + particle, stride, model->arms[i % 2][k]);
      int overlaps = 0;
      UNROLL for (int part = 0; part < trunk_parts; ++part) overlaps |= overlaps_with(arm, trunk[part]);
      sum += arm_edge_cost(camera, colours, arm, overlaps);
    }
#endif
  }
  shares[share][get_local_id(0)] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (share > 0) return;
  UNROLL for (int i = 1; i < SHARES; ++i) sum += shares[i][get_local_id(0)];
  costs[particle] = earlier[particle] + arm_edge_weight(views) * sum;
}
