#include "cl_kernels/math/kinematics.h"
#include "host_tasks/body.hpp"
#include "host_tasks/simd.hpp"

namespace marey::host {

using namespace math;

template <>
void place_parts<this_isa>(const BodyModel& model, const BodyState& state, const float* particles, int count,
                           float* spheres) {
  const int stride = particle_stride(count);
  parallel_for(stride, 64, [&](int begin, int end) {
    for (int first = begin; first < end; first += lanes) {
      const Posed body{&state, particles + first, stride};
      Rigid frames[max_joints];
      world_from_joints(&model, body, frames);
      for (int ball = 0; ball < ball_count(&model); ++ball) {
        store_sphere(spheres + first, stride, ball, ball_in_frames(&model.balls[ball], body, frames));
      }
    }
  });
}

}  // namespace marey::host
