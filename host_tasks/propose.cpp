#include "cl_kernels/math/proposals.h"
#include "host_tasks/body.hpp"
#include "host_tasks/simd.hpp"

namespace marey::host {

using namespace math;

template <>
void propose<this_isa>(const BodyModel& model, const BodyState& state, Proposal how,
                       const float* old_particles, const float* old_costs, const int* survivors,
                       int old_count, float* particles) {
  const Generation before{old_particles, old_costs, survivors, old_count};
  const int stride = particle_stride(how.count);
  parallel_for(stride, 64, [&](int begin, int end) {
    for (int dof = 0; dof < model.dof_count; ++dof) {
      for (int first = begin; first < end; first += lanes) {
        store(&particles[dof * stride + first],
              proposed_value(&model, &state, how, before, lane_indices(first), dof));
      }
    }
  });
}

}  // namespace marey::host
