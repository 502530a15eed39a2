#include "cl_kernels/math/pose_prior.h"

#define SHARES 16

// Each column of the group splits one particle's degrees of freedom and contacts among its items.
kernel_of(16, SHARES) void check_poses(global const BodyModel* model, global const BodyState* state,
                                       PosePrior prior, global const float* particles,
                                       global const float* spheres, int stride, global float* costs) {
  local float shares[SHARES][16];
  const int particle = get_global_id(0), share = get_local_id(1);
  float sum = 0.0f;
  for (int dof = share; dof < model->dof_count; dof += SHARES) {
    sum += dof_penalty(model, state, prior, dof, particles[dof * stride + particle]);
  }
  if (share < model->contact_count) sum += contact_penalty(model, prior, spheres + particle, stride, share);
  shares[share][get_local_id(0)] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);

  if (share > 0) return;
  UNROLL for (int i = 1; i < SHARES; ++i) sum += shares[i][get_local_id(0)];
  costs[particle] = sum;
}
