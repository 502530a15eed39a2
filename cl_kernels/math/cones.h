// The likelihoods of the P-APF paper: points sampled inside each projected cone should lie on the
// silhouette, and points along its two long sides should lie on edges.
#pragma once

#include "cl_kernels/math/kinematics.h"

MATH_BEGIN

/// A projected cone is two ends, each a centre and the vector from there to a side. They are stored like
/// spheres, four floats each, view by view.
typedef struct {
  real x, y, side_x, side_y;
} ConeEnd;

MATH void store_cone(GLOBAL float* cones, int stride, int cone, Sphere a, Sphere b) {
  const real dx = b.centre.x - a.centre.x;
  const real dy = b.centre.y - a.centre.y;
  const real per_length = quick_rsqrt(dx * dx + dy * dy + 1e-6f);
  UNROLL for (int end = 0; end < 2; ++end) {
    const Sphere disc = end == 0 ? a : b;
    const real along = disc.radius * per_length;
    const real beyond = along * (end == 0 ? -CONE_OVERHANG : CONE_OVERHANG);
    GLOBAL float* at = cones + (8 * cone + 4 * end) * stride;
    store(at, disc.centre.x + beyond * dx);
    store(at + stride, disc.centre.y + beyond * dy);
    store(at + 2 * stride, -along * dy);
    store(at + 3 * stride, along * dx);
  }
}

MATH ConeEnd load_cone_end(GLOBAL const float* cones, int stride, int cone, int end) {
  GLOBAL const float* at = cones + (8 * cone + 4 * end) * stride;
  const ConeEnd loaded = {load(at), load(at + stride), load(at + 2 * stride), load(at + 3 * stride)};
  return loaded;
}

/// The cue at `along` (0 to 1) from one end to the other, and `across` (-1 to 1) from side to side.
MATH whole cue_on_cone(GLOBAL const uchar* cue, ConeEnd a, ConeEnd b, float along, float across) {
  const real x = (a.x + across * a.side_x) * (1.0f - along) + (b.x + across * b.side_x) * along;
  const real y = (a.y + across * a.side_y) * (1.0f - along) + (b.y + across * b.side_y) * along;
  const float last = to_real(aimed_side - 1);
  return gather_byte(cue, to_whole(clamp(y, 0.0f, last)) * (int)aimed_side + to_whole(clamp(x, 0.0f, last)));
}

/// Errors are integer sums of squares, scaled so that `cone_error_unit` means that every sample is wrong.
enum { cone_error_unit = 16384 };

MATH whole silhouette_error(GLOBAL const uchar* silhouette, ConeEnd a, ConeEnd b) {
  real sum = splat(0.0f);
  UNROLL for (int i = 0; i < 24; ++i) {
    const whole coverage =
        cue_on_cone(silhouette, a, b, (to_real(i / 3) + 0.5f) / 8.0f, 0.7f * to_real(i % 3 - 1));
    const real miss = fmax(1.0f - to_real(coverage) * (1.0f / 254.0f), splat(0.0f));  // Unseen pixels cost 0.
    sum += miss * miss;
  }
  return to_whole(sum * (to_real(cone_error_unit) / 24.0f));
}

/// The edge map holds squared distances.
MATH whole edge_error(GLOBAL const uchar* distances, ConeEnd a, ConeEnd b, float side) {
  real sum = splat(0.0f);
  UNROLL for (int i = 0; i < 8; ++i) sum +=
      to_real(cue_on_cone(distances, a, b, (to_real(i) + 0.5f) / 8.0f, side));
  return to_whole(sum * (to_real(cone_error_unit) / to_real(8 * edge_reach * edge_reach)));
}

/// An edge is the silhouette's outline, or a steep gradient inside the silhouette.
MATH int is_edge(int coverage, int coverage_right, int coverage_below, int slope_x, int slope_y) {
  const int known = (coverage_right != unseen_pixel) & (coverage_below != unseen_pixel);
  const int inside = coverage > 127;
  const int outline = (inside != (coverage_right > 127)) | (inside != (coverage_below > 127));
  const int steep = (slope_x > 24) | (slope_x < -24) | (slope_y > 24) | (slope_y < -24);
  return known & (coverage != unseen_pixel) & (outline | (inside & steep));
}

MATH_END
