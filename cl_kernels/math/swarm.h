// Particle swarm optimisation with a global best.
//
// The swarm's `memory` is laid out as a batch of particles: velocity, best pose so far, and that pose's cost.
#pragma once

#include "cl_kernels/math/resampling.h"

MATH_BEGIN

typedef struct {
  GLOBAL const float* poses;
  GLOBAL const float* costs;
  GLOBAL const float* memory;
  GLOBAL const float* leader;  ///< A batch of one: the best pose of all.
} Swarm;

/// Updates one degree of freedom of the particles from `first` on. `particle` holds their indices.
MATH void move_value(GLOBAL const BodyModel* model, GLOBAL const BodyState* state, SwarmStep how, Swarm swarm,
                     int stride, int first, whole particle, int dof, GLOBAL float* poses,
                     GLOBAL float* memory) {
  const int at = dof * stride + first, best_at = at + model->dof_count * stride;
  const int cost_at = 2 * model->dof_count * stride + first;
  const real value = load(swarm.poses + at);
  real velocity = splat(0.0f), best = value, best_cost = load(swarm.costs + first);
  if (how.remembers) {
    velocity = load(swarm.memory + at);
    best = best_cost < load(swarm.memory + cost_at) ? value : load(swarm.memory + best_at);
    best_cost = fmin(best_cost, load(swarm.memory + cost_at));
  }

  const word key = random_keys(random_keys((word)particle, random_key(state->key, how.salt)), (uint)dof);
  velocity = how.inertia * velocity + how.own_pull * random_uniform(key) * (best - value) +
             how.leader_pull * random_uniform(random_keys(key, 0)) *
                 (swarm.leader[dof * particle_stride(1)] - value);
  store(poses + at, clamp(value + velocity, model->dofs[dof].least, model->dofs[dof].most));
  store(memory + at, velocity);
  store(memory + best_at, best);
  if (dof == 0) store(memory + cost_at, best_cost);
}

MATH_END
