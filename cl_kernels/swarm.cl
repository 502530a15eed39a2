#define GROUP 256
#include "cl_kernels/group/collectives.h"
#include "cl_kernels/math/swarm.h"

// An item moves one value of one particle.
kernel void move_swarm(global const BodyModel* model, global const BodyState* state, SwarmStep how,
                       global const float* old_poses, global const float* costs,
                       global const float* old_memory, global const float* leader, int stride,
                       global float* poses, global float* memory) {
  const int particle = get_global_id(0);
  const Swarm swarm = {old_poses, costs, old_memory, leader};
  if (particle < stride)
    move_value(model, state, how, swarm, stride, particle, particle, get_global_id(1), poses, memory);
}

// One group finds the first particle with the lowest cost. Non-negative floats compare like their bits.
kernel_of(GROUP, 1) void choose_leader(global const float* poses, global const float* costs, int count,
                                       int dofs, global const float* old_leader, global const float* old_cost,
                                       global float* leader, global float* cost) {
  local int min_bits, best;
  const int item = get_local_id(0), copies = particle_stride(1);
  if (item == 0) min_bits = best = INT_MAX;
  SYNC();
  float min_cost = MAXFLOAT;
  int own = 0;
  for (int i = item; i < count; i += GROUP) {
    if (clamped_cost(costs[i]) < min_cost) {
      min_cost = clamped_cost(costs[i]);
      own = i;
    }
  }
  atomic_min(&min_bits, as_int(min_cost));
  SYNC();
  if (as_int(min_cost) == min_bits) atomic_min(&best, own);
  SYNC();

  const int improves = as_float(min_bits) < old_cost[0];
  for (int i = item; i < dofs * copies; i += GROUP)
    leader[i] = improves ? poses[i / copies * particle_stride(count) + best] : old_leader[i];
  if (item < copies) cost[item] = improves ? as_float(min_bits) : old_cost[0];
}
