// The pose prior: penalties that do not depend on the images.
#pragma once

#include "cl_kernels/math/proposals.h"

MATH_BEGIN

/// For exceeding a joint limit. Above any image cost, so such a particle survives only if no other is left.
#define LIMIT_PENALTY 4.0f

MATH real dof_penalty(GLOBAL const BodyModel* model, GLOBAL const BodyState* state, PosePrior prior, int dof,
                      real value) {
  GLOBAL const Dof* d = model->dofs + dof;
  const real jump = (value - predicted_value(model, state, dof)) * (1.0f / d->spread);
  const real strain = value - d->neutral;
  const real penalty = (state->boldness > 0.0f ? 0.0f : prior.per_jump) * fmin(jump * jump, splat(16.0f)) +
                       prior.per_strain * d->stiffness * strain * strain;
  return ((value < d->least) | (value > d->most)) ? splat(LIMIT_PENALTY) : penalty;
}

/// The penalty for two parts that intersect. Flesh is soft and capsules are approximate, so an overlap of a
/// quarter of their radii is free.
MATH real contact_penalty(GLOBAL const BodyModel* model, PosePrior prior, GLOBAL const float* spheres,
                          int stride, int contact) {
  const Sphere a0 = load_sphere(spheres, stride, 2 * model->contacts[contact][0]);
  const Sphere a1 = load_sphere(spheres, stride, 2 * model->contacts[contact][0] + 1);
  const Sphere b0 = load_sphere(spheres, stride, 2 * model->contacts[contact][1]);
  const Sphere b1 = load_sphere(spheres, stride, 2 * model->contacts[contact][1] + 1);

  // The closest points of the two axes: solve for lines, then clamp each in turn.
  const Vec3 u = minus(a1.centre, a0.centre), v = minus(b1.centre, b0.centre),
             w = minus(a0.centre, b0.centre);
  const real uu = dot3(u, u) + 1e-8f, vv = dot3(v, v) + 1e-8f, uv = dot3(u, v), uw = dot3(u, w),
             vw = dot3(v, w);
  const real guess = clamp((uv * vw - vv * uw) / (uu * vv - uv * uv + 1e-8f), 0.0f, 1.0f);
  const real t = clamp((uv * guess + vw) / vv, 0.0f, 1.0f);
  const real s = clamp((uv * t - uw) / uu, 0.0f, 1.0f);
  const Vec3 gap = minus(plus(w, times(u, s)), times(v, t));

  const real radii = a0.radius + s * (a1.radius - a0.radius) + b0.radius + t * (b1.radius - b0.radius);
  const real depth = fmax(0.75f * radii - quick_sqrt(dot3(gap, gap)), splat(0.0f));
  return prior.per_contact * depth * depth;
}

MATH_END
