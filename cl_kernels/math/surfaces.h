// Fits planes to a disparity map. Semi-global matching prefers surfaces that face the camera, so it gives a
// plain or slanted one as steps and patches. A plane through its well-matched pixels is closer to the truth.
#pragma once

#include "cl_kernels/math/fit_affine.h"

MATH_BEGIN

/// Each cell of this many pixels a side has a plane, about the cell's centre.
enum { surface_cell = 4 };
#define CELL_CENTRE (0.5f * (surface_cell - 1))

/// How much a pixel's match says: it must be unique, and lie on texture. `slope` is the grey's along the row.
MATH real match_weight(real confidence, real slope) {
  const real unique = confidence * (1.0f / 255);
  return unique * unique * (0.05f + slope * slope * quick_recip(slope * slope + 1.7f));
}

/// Pixels far from the disparity of their cell's centre lie on another surface.
MATH real weight_in_cell(real weight, real disparity, real of_cell) {
  const real apart = (disparity - of_cell) * 0.375f, root = quick_recip(1.0f + apart * apart);
  return weight * root * root;
}

/// A cell's sums before its pixels are added. With no match in reach, its own disparity stands.
MATH SampleSums first_cell_sums(float disparity) {
  SampleSums sums = no_samples();
  sums.weight.value = 1e-8f;
  sums.u.value = 1e-8f * disparity;
  return sums;
}

/// Adds the cell's pixel (i, j).
MATH SampleSums with_pixel(SampleSums sums, int i, int j, float weight, float disparity) {
  const float x = (to_real(i) - CELL_CENTRE) / to_real(surface_cell),
              y = (to_real(j) - CELL_CENTRE) / to_real(surface_cell);
  const Plane place = {1.0f, x, y};
  sums.weight = plus_plane(sums.weight, weight, place);
  sums.u = plus_plane(sums.u, weight * disparity, place);
  sums.xx += weight * x * x;
  sums.xy += weight * x * y;
  sums.yy += weight * y * y;
  return sums;
}

/// A plane reaches over about 7 cells, and stops at a step of grey or of disparity.
MATH real cell_link(real grey_step, real disparity_step) {
  return link_strength(0.15f + fabs(grey_step) * 0.104f +
                       fmax(fabs(disparity_step) - 0.3f, splat(0.0f)) * 1.1f);
}

/// The index along one axis of the first (`which` = 0) or second (1) cell whose centre is next to a pixel.
MATH int cell_beside(int pixel, int which, int cells) {
  return clamp((pixel + surface_cell / 2) / surface_cell - 1 + which, 0, cells - 1);
}

/// A pixel lies on the plane of that one of four cells which is most like it. A good match that is off the
/// plane stays as it is, which keeps thin and curved things.
MATH real disparity_on_surface(real disparity, real weight, real grey, const real* planes,
                               const real* greys) {
  real nearest = planes[0], least = splat(1e9f);
  UNROLL for (int i = 0; i < 4; ++i) {
    const real unlike = fabs(greys[i] - grey) * (1.0f / 12) + fmin(fabs(planes[i] - disparity), splat(2.0f));
    nearest = unlike < least ? planes[i] : nearest;
    least = fmin(least, unlike);
  }
  return ((weight > 0.02f) & (fabs(nearest - disparity) > 0.35f)) ? disparity : nearest;
}

MATH_END
