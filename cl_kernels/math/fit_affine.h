// Edge-aware least squares: each grid point gets the affine model of the samples around it. A sample's weight
// is multiplied by every link on its way, so it reaches far over a plain surface and stops at an edge.
//
// That is a recursive filter on the samples' sums, along rows and columns in turn. Sums are always taken
// about their own grid point, which keeps them exact enough in floats on any size of grid.
#pragma once

#include "cl_kernels/math/real.h"
#include "cl_kernels/records/affine.h"

MATH_BEGIN

/// Close to exp(-x), for x >= 0, and never so small that sums underflow.
MATH real link_strength(real x) {
  real root = quick_recip(1.0f + fmin(x, splat(40.0f)) * (1.0f / 32));
  UNROLL for (int i = 0; i < 5; ++i) root *= root;
  return root;
}

MATH float plane_at(Plane plane, float x, float y) { return plane.value + plane.x * x + plane.y * y; }

/// The same model about a point (x, y) away.
MATH AffineModel moved_model(AffineModel model, float x, float y) {
  model.u.value = plane_at(model.u, x, y);
  model.v.value = plane_at(model.v, x, y);
  return model;
}

MATH SampleSums no_samples() {
  const SampleSums none = {{0.0f, 0.0f, 0.0f}, {0.0f, 0.0f, 0.0f}, {0.0f, 0.0f, 0.0f}, 0.0f, 0.0f, 0.0f};
  return none;
}

MATH Plane plus_plane(Plane a, float share, Plane b) {
  const Plane sum = {a.value + share * b.value, a.x + share * b.x, a.y + share * b.y};
  return sum;
}

/// `a` plus `share` of `b`.
MATH SampleSums plus_sums(SampleSums a, float share, SampleSums b) {
  const SampleSums sum = {plus_plane(a.weight, share, b.weight),
                          plus_plane(a.u, share, b.u),
                          plus_plane(a.v, share, b.v),
                          a.xx + share * b.xx,
                          a.xy + share * b.xy,
                          a.yy + share * b.yy};
  return sum;
}

/// The sums about a point from which their own lies `steps` further down or to the right.
MATH SampleSums shifted_sums(SampleSums s, float steps, int is_vertical) {
  if (is_vertical) {
    s.xy += steps * s.weight.x;
    s.yy += steps * (2.0f * s.weight.y + steps * s.weight.value);
    s.weight.y += steps * s.weight.value;
    s.u.y += steps * s.u.value;
    s.v.y += steps * s.v.value;
  } else {
    s.xy += steps * s.weight.y;
    s.xx += steps * (2.0f * s.weight.x + steps * s.weight.value);
    s.weight.x += steps * s.weight.value;
    s.u.x += steps * s.u.value;
    s.v.x += steps * s.v.value;
  }
  return s;
}

/// Slopes are per pixel, where grid points lie `spacing` apart. `ridge`, in squared grid steps, keeps a slope
/// flat unless the samples spread along it.
MATH AffineModel solved_model(SampleSums s, float ridge, float spacing) {
  const float per_weight = 1.0f / fmax(s.weight.value, 1e-30f);
  const float x = s.weight.x * per_weight, y = s.weight.y * per_weight;
  const float xx = fmax(s.xx * per_weight - x * x, 0.0f) + ridge,
              yy = fmax(s.yy * per_weight - y * y, 0.0f) + ridge, xy = s.xy * per_weight - x * y;
  const float scale = 1.0f / fmax(xx * yy - xy * xy, ridge * ridge);
  Plane planes[2] = {s.u, s.v};
  UNROLL for (int i = 0; i < 2; ++i) {
    const float mean = planes[i].value * per_weight;
    const float with_x = planes[i].x * per_weight - mean * x, with_y = planes[i].y * per_weight - mean * y;
    const float along_x = (yy * with_x - xy * with_y) * scale, along_y = (xx * with_y - xy * with_x) * scale;
    const Plane fitted = {mean - along_x * x - along_y * y, along_x / spacing, along_y / spacing};
    planes[i] = fitted;
  }
  const AffineModel model = {planes[0], planes[1]};
  return model;
}

MATH_END
