// A cuboid in an image. Its ends are projected in perspective and its cross-section at one scale, so its
// outline is a hexagon with parallel sides: the intersection of three strips, one along each edge.
#pragma once

#include "cl_kernels/math/spans.h"

MATH_BEGIN

typedef struct {
  real x, y;
  real edge_x[3], edge_y[3];  ///< Half of each edge.
} ProjectedCuboid;

/// From the projections of its axis's ends, and of the middles of two sides of its first end.
MATH ProjectedCuboid cuboid_between(Vec3 from, Vec3 to, Vec3 side, Vec3 front) {
  const ProjectedCuboid cuboid = {0.5f * (from.x + to.x),
                                  0.5f * (from.y + to.y),
                                  {0.5f * (to.x - from.x), side.x - from.x, front.x - from.x},
                                  {0.5f * (to.y - from.y), side.y - from.y, front.y - from.y}};
  return cuboid;
}

MATH ProjectedCuboid aimed_cuboid(GLOBAL const Aim* aim, GLOBAL const float* spheres, int stride, int parts,
                                  int part) {
  return cuboid_between(aimed_disc(aim, load_sphere(spheres, stride, 2 * part)).centre,
                        aimed_disc(aim, load_sphere(spheres, stride, 2 * part + 1)).centre,
                        aimed_disc(aim, load_sphere(spheres, stride, 2 * (parts + part))).centre,
                        aimed_disc(aim, load_sphere(spheres, stride, 2 * (parts + part) + 1)).centre);
}

MATH real half_height(ProjectedCuboid c) { return fabs(c.edge_y[0]) + fabs(c.edge_y[1]) + fabs(c.edge_y[2]); }

typedef struct {
  real x, y;
  real slope[3], half_width[3];  ///< For each strip: dx/dy, and half its width along a row.
} Strips;

MATH Strips strips_of(ProjectedCuboid c) {
  UNROLL for (int i = 0; i < 3; ++i) c.edge_y[i] = fabs(c.edge_y[i]) < 0.01f ? splat(0.01f) : c.edge_y[i];
  Strips strips;
  strips.x = c.x;
  strips.y = c.y;
  UNROLL for (int i = 0; i < 3; ++i) {
    const int j = (i + 1) % 3, k = (i + 2) % 3;
    const real slope = c.edge_x[i] * quick_recip(c.edge_y[i]);
    strips.slope[i] = slope;
    strips.half_width[i] = fabs(c.edge_x[j] - slope * c.edge_y[j]) + fabs(c.edge_x[k] - slope * c.edge_y[k]);
  }
  return strips;
}

/// The span of row `y` that the cuboid covers, with the conventions of `span_of` for capsules.
MATH RowSpan span_of_strips(Strips strips, float y) {
  const real edge = splat(to_real(aimed_side));
  RowSpan span = {splat(0.0f), edge};
  UNROLL for (int i = 0; i < 3; ++i) {
    const real middle = strips.x + strips.slope[i] * (y - strips.y);
    span.left = fmax(span.left, middle - strips.half_width[i]);
    span.right = fmin(span.right, middle + strips.half_width[i]);
  }
  const whole reaches = span.left < span.right;
  const RowSpan reached = {reaches ? span.left : edge, reaches ? span.right : edge};
  return reached;
}

MATH_END
