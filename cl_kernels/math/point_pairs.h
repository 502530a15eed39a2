// Fitting a homography to pairs of points. Coordinates are centred on the image and scaled to about -1..1.
#pragma once

#include "cl_kernels/math/homography.h"
#include "cl_kernels/records/motion_settings.h"

MATH_BEGIN

typedef struct {
  float x, y, u, v;  ///< From (x, y) in one image to (u, v) in the other.
} PointPair;

/// The map from the projective basis to four points.
MATH Homography from_basis(const float* x, const float* y) {
  Homography m = {{x[0], x[1], x[2], y[0], y[1], y[2], 1.0f, 1.0f, 1.0f}};
  const Homography a = adjugate(m);
  UNROLL for (int i = 0; i < 9; ++i) m.h[i] *=
      a.h[i % 3 * 3] * x[3] + a.h[i % 3 * 3 + 1] * y[3] + a.h[i % 3 * 3 + 2];
  return m;
}

typedef struct {
  real u, v, per_depth;
  real support;  ///< 1 for a perfect fit, falling to 0 at the tolerance.
} Transfer;

MATH Transfer transfer(Homography m, real x, real y, real u, real v, CameraFit fit) {
  Transfer t;
  t.per_depth = 1.0f / (m.h[6] * x + m.h[7] * y + m.h[8]);
  t.u = (m.h[0] * x + m.h[1] * y + m.h[2]) * t.per_depth;
  t.v = (m.h[3] * x + m.h[4] * y + m.h[5]) * t.per_depth;
  const real support = 1.0f - ((u - t.u) * (u - t.u) + (v - t.v) * (v - t.v)) * (1.0f / fit.tolerance2);
  t.support = support > 0.0f ? support : splat(0.0f);
  return t;
}

/// A pair's score. It is an integer, so that the order of summing does not matter.
MATH whole consensus_votes(Transfer t) { return to_whole(t.support * 256.0f); }

MATH_END
