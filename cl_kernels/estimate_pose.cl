#include "cl_kernels/math/resampling.h"

// Each item handles one of the body's values.
kernel_of(128, 1) void estimate_pose(global const BodyState* state, global const float* particles,
                                     global const int* survivors, int count, int dofs, int averages,
                                     global BodyState* next, global float* estimate) {
  local float pose[pose_slots];
  const int slot = get_local_id(0);
  if (slot < pose_slots) {
    pose[slot] = slot >= dofs ? 0.0f
                 : averages   ? mean_value(particles, survivors, count, slot)
                              : particles[slot * particle_stride(count) + survivors[0]];
    advance_value(state, slot, pose[slot], next);
    for (int i = 0; slot < dofs && i < particle_stride(1); ++i)
      estimate[slot * particle_stride(1) + i] = pose[slot];
  } else if (slot < value_slots) {
    next->values[slot] = state->values[slot];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (slot == 0) advance_root(state, vec3(pose[root_turn], pose[root_turn + 1], pose[root_turn + 2]), next);
}
