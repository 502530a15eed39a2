// A voxel's occupancy from all views' silhouettes, after Franco and Boyer.
//
// Their sensor model: a pixel shows foreground with probability 0.95 if the voxel is occupied, and with 0.5
// if it is not, since something else may lie on the ray. Views are independent, so each multiplies the
// voxel's odds, and background gives 19 times lower odds than foreground. The prior is chosen so that the
// odds fall below 1 with the first bad view beyond the tolerated number.
#pragma once

#include "cl_kernels/math/projection.h"
#include "cl_kernels/records/studio.h"

MATH_BEGIN

#define VIEW_ODDS 19.0f
#define ROOT_VIEW_ODDS 4.359f

typedef struct {
  real support;  ///< The odds, or for the visual hull the minimum foreground value.
  real views;    ///< The number of views that have contributed.
} Fusion;

MATH Fusion no_views(FusionRule rule) {
  const Fusion fusion = {splat(rule.bayesian ? ROOT_VIEW_ODDS : 1.0f), splat(0.0f)};
  return fusion;
}

/// `point` is in the camera's own frame.
MATH Fusion with_view(Fusion fusion, FusionRule rule, GLOBAL const Camera* camera,
                      GLOBAL const uchar* silhouettes, Vec3 point) {
  const Pixel p = pixel_of(camera, point);
  const whole seen = is_in_image(camera, p);
  const real zero = splat(0.0f), one = splat(1.0f);
  const real value = sample(silhouettes + camera->pixel_offset, camera->width, camera->height,
                            seen ? p.x : zero, seen ? p.y : zero);

  // Raise the contrast, or a shadow that is half foreground in all views would count as occupied.
  const real unseen = rule.outside_is_empty ? zero : one;
  const real foreground = seen ? clamp(value * (2.5f / 255.0f) - 0.75f, 0.0f, 1.0f) : unseen;
  const real counts = seen ? one : one - unseen;
  fusion.views += counts;
  if (rule.bayesian) {
    const whole tolerates =
        (counts > 0.0f) & (fusion.views > 3.0f) & (fusion.views <= to_real(3 + rule.bad_views));
    fusion.support *=
        (1.0f / VIEW_ODDS + (1.0f - 1.0f / VIEW_ODDS) * foreground) * (tolerates ? splat(VIEW_ODDS) : one);
  } else {
    fusion.support = fmin(fusion.support, foreground);
  }
  return fusion;
}

/// Whether the voxel's occupancy byte will be 0 whatever the remaining views show.
MATH whole is_carved(Fusion fusion, FusionRule rule) {
  return (fusion.support < 1e-3f) & (fusion.views >= to_real(rule.bayesian ? 3 + rule.bad_views : 0));
}

/// A voxel seen by under half of the views, or by only one, is empty: there the viewing cones are unbounded.
MATH whole occupancy_byte(Fusion fusion, FusionRule rule, int views) {
  const real probability =
      rule.bayesian ? fusion.support * quick_recip(1.0f + fusion.support) : fusion.support;
  const float min_views = fmax(2.0f, 0.5f * to_real(views));
  return to_whole(fusion.views >= min_views ? 255.0f * probability + 0.5f : splat(0.0f));
}

MATH Vec3 voxel_centre(GridPlace place, real x, real y, real z) {
  return plus(SHARED_VEC3(place.first), times(vec3(x, y, z), splat(place.spacing)));
}

/// The bounding box of the pixels that a brick's voxels can sample. `left` is -1 if the brick may be partly
/// out of view, or is so close that its box is too large to be worth scanning.
typedef struct {
  whole left, top, right, bottom;
} BrickBox;

MATH BrickBox brick_box(GLOBAL const Camera* camera, GridPlace place, real x, real y, real z) {
  real left = splat(1e9f), top = left, right = -left, bottom = -left;
  whole valid = left > 0.0f;
  UNROLL for (int corner = 0; corner < 8; ++corner) {
    const Vec3 voxel = voxel_centre(place, x + to_real((corner & 1) * (brick_side - 1)),
                                    y + to_real((corner >> 1 & 1) * (brick_side - 1)),
                                    z + to_real((corner >> 2) * (brick_depth - 1)));
    const Pixel p = pixel_of(camera, camera_point(camera, voxel));
    left = fmin(left, p.x);
    right = fmax(right, p.x);
    top = fmin(top, p.y);
    bottom = fmax(bottom, p.y);
    valid &= p.valid;
  }
  // Distortion bends the brick's edges out of its corners' bounding box, but by far less than this margin.
  const real side = fmax(right - left, bottom - top), margin = 1.0f + 0.125f * side;
  valid = valid & (side < 96.0f) & (left >= margin) & (top >= margin) &
          (right + margin < to_real(camera->width - 1)) & (bottom + margin < to_real(camera->height - 1));
  const real none = splat(-1.0f);
  const BrickBox box = {to_whole(valid ? left - margin : none), to_whole(valid ? top - margin : none),
                        to_whole(valid ? right + margin + 1.0f : none),
                        to_whole(valid ? bottom + margin + 1.0f : none)};
  return box;
}

/// Whether all pixels of a box, and up to seven more on each side, are under 64, which counts as background.
MATH int is_blank(GLOBAL const ulong* silhouettes, GLOBAL const Camera* camera, int left, int top, int right,
                  int bottom) {
  ulong bits = 0;
  for (int y = top; y <= bottom && left >= 0; ++y) {
    const int row = camera->pixel_offset + y * camera->width;
    for (int at = (row + left) >> 3; at <= (row + right) >> 3; ++at) bits |= silhouettes[at];
  }
  return left >= 0 && (bits & 0xc0c0c0c0c0c0c0c0) == 0;
}

/// The number of blank views that make a voxel's byte 0, whatever the others show.
MATH int views_that_carve(FusionRule rule) { return rule.bayesian ? 3 + rule.bad_views : 1; }

MATH_END
