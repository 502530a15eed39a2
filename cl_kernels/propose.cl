#include "cl_kernels/math/proposals.h"

// An item draws one value of one particle. The padding up to the stride is filled too, so that the host's
// last vector reads nothing undefined.
kernel void propose(global const BodyModel* model, global const BodyState* state, Proposal how,
                    global const float* old_particles, global const float* old_costs,
                    global const int* survivors, int old_count, global float* particles) {
  const int particle = get_global_id(0), dof = get_global_id(1), stride = particle_stride(how.count);
  const Generation before = {old_particles, old_costs, survivors, old_count};
  if (particle < stride)
    particles[dof * stride + particle] = proposed_value(model, state, how, before, particle, dof);
}
