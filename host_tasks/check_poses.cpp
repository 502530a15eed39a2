#include "cl_kernels/math/pose_prior.h"
#include "host_tasks/body.hpp"
#include "host_tasks/simd.hpp"

namespace marey::host {

using namespace math;

template <>
void check_poses<this_isa>(const BodyModel& model, const BodyState& state, PosePrior prior,
                           const float* particles, const float* spheres, int count, float* costs) {
  const int stride = particle_stride(count);
  parallel_for(stride, 256, [&](int begin, int end) {
    for (int first = begin; first < end; first += lanes) {
      real sum{};
      for (int dof = 0; dof < model.dof_count; ++dof) {
        sum += dof_penalty(&model, &state, prior, dof, load(&particles[dof * stride + first]));
      }
      for (int contact = 0; contact < model.contact_count; ++contact) {
        sum += contact_penalty(&model, prior, spheres + first, stride, contact);
      }
      store(costs + first, sum);
    }
  });
}

}  // namespace marey::host
