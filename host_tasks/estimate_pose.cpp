#include "cl_kernels/math/resampling.h"
#include "host_tasks/body.hpp"
#include "host_tasks/simd.hpp"

namespace marey::host {

using namespace math;

template <>
void estimate_pose<this_isa>(const BodyState& state, const float* particles, const int* survivors, int count,
                             int dofs, bool averages, BodyState& next, float* estimate) {
  next = state;
  float pose[pose_slots] = {};
  for (int dof = 0; dof < dofs; ++dof) {
    pose[dof] = averages ? mean_value(particles, survivors, count, dof)
                         : particles[dof * particle_stride(count) + survivors[0]];
    advance_value(&state, dof, pose[dof], &next);
    estimate = std::fill_n(estimate, particle_stride(1), pose[dof]);
  }
  advance_root(&state, SHARED_VEC3(pose + root_turn), &next);
}

}  // namespace marey::host
