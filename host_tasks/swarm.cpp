#include "cl_kernels/math/swarm.h"

#include "host_tasks/body.hpp"
#include "host_tasks/simd.hpp"

namespace marey::host {

using namespace math;

template <>
void move_swarm<this_isa>(const BodyModel& model, const BodyState& state, SwarmStep how,
                          const float* old_poses, const float* costs, const float* old_memory,
                          const float* leader, int count, float* poses, float* memory) {
  const Swarm swarm{old_poses, costs, old_memory, leader};
  const int stride = particle_stride(count);
  parallel_for(stride, 256, [&](int begin, int end) {
    for (int dof = 0; dof < model.dof_count; ++dof) {
      for (int first = begin; first < end; first += lanes)
        move_value(&model, &state, how, swarm, stride, first, lane_indices(first), dof, poses, memory);
    }
  });
}

template <>
void choose_leader<this_isa>(const float* poses, const float* costs, int count, int dofs,
                             const float* old_leader, float old_cost, float* leader, float* cost) {
  int best = -1;
  float min_cost = old_cost;
  for (int first = 0; first < count; first += lanes) {
    const real some = lane_indices(first) < count ? clamped_cost(load(costs + first)) : splat(1e30f);
    if (true_lanes(some < min_cost) == 0) continue;
    min_cost = min_of_lanes(some);
    best = first + std::countr_zero(true_lanes(some == min_cost));
  }
  const int copies = particle_stride(1);
  for (int i = 0; i < dofs * copies; ++i)
    leader[i] = best < 0 ? old_leader[i] : poses[i / copies * particle_stride(count) + best];
  std::fill_n(cost, copies, min_cost);
}

}  // namespace marey::host
