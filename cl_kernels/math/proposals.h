// Drawing a batch of particles from the one before it.
#pragma once

#include "cl_kernels/math/kinematics.h"
#include "cl_kernels/math/random.h"

MATH_BEGIN

/// A batch that has been scored and resampled. `survivors` holds the best particle's index, and then
/// `count` indices in which each particle appears in proportion to its weight.
typedef struct {
  GLOBAL const float* particles;
  GLOBAL const float* costs;
  GLOBAL const int* survivors;
  int count;
} Generation;

MATH float predicted_value(GLOBAL const BodyModel* model, GLOBAL const BodyState* state, int dof) {
  GLOBAL const Dof* d = model->dofs + dof;
  return clamp(state->values[dof] + d->inertia * state->step[dof], d->least, d->most);
}

MATH whole drawn_survivor(Generation before, word key) {
  return gather_whole(before.survivors + 1, to_whole(random_uniform(key) * to_real(before.count)));
}

enum { averaged_survivors = 64 };

/// The mean of survivors spread evenly over the list, which is the weighted mean of the particles.
MATH float mean_value(GLOBAL const float* particles, GLOBAL const int* survivors, int count, int dof) {
  float sum = 0.0f;
  for (int i = 0; i < averaged_survivors; ++i) {
    sum += particles[dof * particle_stride(count) +
                     survivors[1 + (2 * i + 1) * count / (2 * averaged_survivors)]];
  }
  return sum / to_real(averaged_survivors);
}

/// The step to the lowest point of the parabola through three probes, in probe steps.
MATH float newton_step(GLOBAL const float* costs, int dof) {
  const float up = costs[1 + 2 * dof] - costs[0];
  const float down = costs[2 + 2 * dof] - costs[0];
  return clamp(0.5f * (down - up) / fmax(up + down, 1e-6f), -2.0f, 2.0f);
}

/// Reseeding tries to recover a lost limb. The particle picks one of the moving limbs, and a random number
/// picks one of four moves: put the forearm or shank anywhere; do that and perturb the rest of the limb; only
/// perturb the limb; or point the straightened limb anywhere. The last is rare while tracking, and common
/// while starting.
MATH real reseeded_value(GLOBAL const Dof* d, Proposal how, float boldness, real value, word key,
                         word own_key) {
  const uint limbs = how.limbs >> limb_left_arm;
  const real place = random_uniform(key) * (to_real(popcount(limbs)) / how.reseeding) -
                     to_real(popcount(limbs & ((1U << (d->limb - limb_left_arm)) - 1U)));
  const real anywhere = d->least + (d->most - d->least) * random_uniform(own_key);
  const real perturbed = value + 2.0f * d->spread * random_normal(own_key);
  const real nudged =
      d->role == aims_far_half ? (place < 0.65f ? anywhere : perturbed) : (place < 0.35f ? value : perturbed);
  const real pointed = d->role == aims_limb ? anywhere : perturbed + (d->neutral - value);
  const real moved = place < (boldness > 0.0f ? 0.5f : 0.85f) ? nudged : pointed;
  return ((place >= 0.0f) & (place < 1.0f)) ? moved : value;
}

/// Particle 0 is always the best so far, unchanged.
MATH real proposed_value(GLOBAL const BodyModel* model, GLOBAL const BodyState* state, Proposal how,
                         Generation before, whole particle, int dof) {
  GLOBAL const Dof* d = model->dofs + dof;
  GLOBAL const float* old = before.particles + dof * particle_stride(before.count);
  const real best =
      splat(how.kind == around_prediction ? predicted_value(model, state, dof)
            : how.kind == around_mean     ? mean_value(before.particles, before.survivors, before.count, dof)
                                          : old[before.survivors[0]]);
  if (!(how.limbs >> d->limb & 1)) return best;

  const word key = random_keys((word)particle, random_key(state->key, how.salt));
  const word own_key = random_keys(key, (uint)(16 + dof));
  const float spread = how.noise * d->spread;
  real value = best;
  if (how.kind == probe_steps) {
    value += particle == 1 + 2 * dof ? splat(spread) : particle == 2 + 2 * dof ? splat(-spread) : splat(0.0f);
  } else if (how.kind == newton_steps) {
    value =
        old[0] + spread * newton_step(before.costs, dof) * to_real(particle) * (1.2f / to_real(how.count));
  } else if (how.kind == around_survivors) {
    const word limb_key = random_keys(key, (uint)(4 + d->limb));
    const whole swaps = (particle & how.crosses) & (whole)(limb_key & (d->limb != limb_trunk ? 1U : 0U));
    value = gather(old, drawn_survivor(before, swaps != 0 ? limb_key : key));
    value += spread * random_normal(own_key);
    if (how.difference > 0.0f) {
      value += how.difference * (gather(old, drawn_survivor(before, random_keys(key, 0))) -
                                 gather(old, drawn_survivor(before, random_keys(key, 1))));
    }
  } else {
    value += spread * (1.0f + state->boldness) * random_normal(own_key);
  }
  if (how.reseeding > 0.0f && d->limb >= limb_left_arm) {
    value = reseeded_value(d, how, state->boldness, value, random_keys(key, 2), random_keys(own_key, 0));
  }
  if (how.clamps) value = clamp(value, d->least, d->most);
  return particle == 0 ? best : value;
}

MATH_END
