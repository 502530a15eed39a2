// A voxel's occupancy from all views' silhouettes, after Franco and Boyer.
//
// Their sensor model: a pixel shows foreground with probability 0.95 if the voxel is occupied, and with
// 0.5 if it is not, since something else may lie on the ray. Views are independent, so each multiplies
// the voxel's odds, and background weighs 19 times less than foreground. The prior puts even odds
// between the last bad view that is tolerated and the next.
#pragma once

#include "cl_kernels/math/projection.h"
#include "cl_kernels/records/studio.h"

MATH_BEGIN

#define VIEW_ODDS 19.0f
#define ROOT_VIEW_ODDS 4.359f

typedef struct {
  real support;  ///< The odds, or for the visual hull the least foreground.
  real views;    ///< That have a say.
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

  // Steeper than the silhouette, or a shadow that all views half believe would count as occupied.
  const real unseen = rule.outside_is_empty ? zero : one;
  const real foreground = seen ? clamp(value * (2.5f / 255.0f) - 0.75f, 0.0f, 1.0f) : unseen;
  const real counts = seen ? one : one - unseen;
  fusion.views += counts;
  if (rule.bayesian) {
    const whole pardons =
        (counts > 0.0f) & (fusion.views > 3.0f) & (fusion.views <= to_real(3 + rule.bad_views));
    fusion.support *=
        (1.0f / VIEW_ODDS + (1.0f - 1.0f / VIEW_ODDS) * foreground) * (pardons ? splat(VIEW_ODDS) : one);
  } else {
    fusion.support = fmin(fusion.support, foreground);
  }
  return fusion;
}

/// No further view can lift its byte above 0.
MATH whole is_carved(Fusion fusion, FusionRule rule) {
  return (fusion.support < 1e-3f) & (fusion.views >= to_real(rule.bayesian ? 3 + rule.bad_views : 0));
}

/// What fewer than half of the views see, or only one, is empty: their cones have no end.
MATH whole occupancy_byte(Fusion fusion, FusionRule rule, int views) {
  const real probability =
      rule.bayesian ? fusion.support * quick_recip(1.0f + fusion.support) : fusion.support;
  const float least = fmax(2.0f, 0.5f * to_real(views));
  return to_whole(fusion.views >= least ? 255.0f * probability + 0.5f : splat(0.0f));
}

MATH Vec3 voxel_centre(GridPlace place, real x, real y, real z) {
  return plus(SHARED_VEC3(place.first), times(vec3(x, y, z), splat(place.spacing)));
}

/// The pixels that a brick's voxels can sample. `left` is -1 if the view may not see them all, or sees them
/// so near that they are not worth looking through.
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
    left = fmin(left, p.x), right = fmax(right, p.x), top = fmin(top, p.y), bottom = fmax(bottom, p.y);
    valid &= p.valid;
  }
  // A lens bends the brick's edges out of the box of its corners, by far less than this.
  const real side = fmax(right - left, bottom - top), margin = 1.0f + 0.125f * side;
  valid = valid & (side < 96.0f) & (left >= margin) & (top >= margin) &
          (right + margin < to_real(camera->width - 1)) & (bottom + margin < to_real(camera->height - 1));
  const real none = splat(-1.0f);
  const BrickBox box = {to_whole(valid ? left - margin : none), to_whole(valid ? top - margin : none),
                        to_whole(valid ? right + margin + 1.0f : none),
                        to_whole(valid ? bottom + margin + 1.0f : none)};
  return box;
}

/// Whether a box, and up to seven pixels on each side, is all under 64, which is no foreground at all.
MATH int is_blank(GLOBAL const ulong* silhouettes, GLOBAL const Camera* camera, int left, int top, int right,
                  int bottom) {
  ulong bits = 0;
  for (int y = top; y <= bottom && left >= 0; ++y) {
    const int row = camera->pixel_offset + y * camera->width;
    for (int at = (row + left) >> 3; at <= (row + right) >> 3; ++at) bits |= silhouettes[at];
  }
  return left >= 0 && (bits & 0xc0c0c0c0c0c0c0c0) == 0;
}

/// So many blank views leave a voxel's byte at 0, whatever the others show.
MATH int views_that_carve(FusionRule rule) { return rule.bayesian ? 3 + rule.bad_views : 1; }

MATH_END
