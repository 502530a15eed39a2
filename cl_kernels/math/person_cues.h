// The keypoint cost, and silhouettes of one person among others.
#pragma once

#include "cl_kernels/math/spans.h"
#include "cl_kernels/records/crops.h"
#include "cl_kernels/records/person_cues.h"

MATH_BEGIN

/// Of a squared distance in spreads. It is close to Cauchy's log(1 + x): a wrong keypoint pulls little, but a
/// lost limb is still drawn back from afar.
MATH real keypoint_loss(real squared) {
  return 8.0f * (quick_sqrt(quick_sqrt(quick_sqrt(1.0f + squared))) - 1.0f);
}

MATH Vec3 offset_from_ray(GLOBAL const KeypointRay* ray, Vec3 point) {
  const Vec3 direction = SHARED_VEC3(ray->direction), away = minus(point, SHARED_VEC3(ray->origin));
  return minus(away, times(direction, dot3(away, direction)));
}

/// Of one marker over all views. `frame` is that of its joint.
MATH real marker_cost(GLOBAL const PersonCues* cues, int views, int marker, Rigid frame) {
  const Vec3 point = moved_by(frame, SHARED_VEC3(cues->markers[marker].offset));
  const Vec3 axis = rotated(frame.turn, vec3(splat(0.0f), splat(0.0f), splat(1.0f)));
  const float scale = 1.0f / (cues->spread * cues->spread), slide = cues->markers[marker].slide;
  real cost = splat(0.0f);
  for (int view = 0; view < views; ++view) {
    GLOBAL const KeypointRay* ray = &cues->rays[view][marker];
    if (ray->weight <= 0.0f) continue;

    // The Mahalanobis distance, in the plane across the ray.
    const Vec3 offset = offset_from_ray(ray, point);
    const real along = dot3(offset, axis), towards = dot3(axis, SHARED_VEC3(ray->direction));
    const real excused = slide * along * along * quick_recip(1.0f + slide * (1.0f - towards * towards));
    cost += ray->weight * keypoint_loss(scale * fmax(dot3(offset, offset) - excused, splat(0.0f)));
  }
  return cost;
}

/// Like `aimed_pixel`, from the network's mask. Beyond its crop is background.
MATH whole aimed_mask_pixel(GLOBAL const Camera* camera, AimAxes axes, GLOBAL const MaskPlace* place,
                            GLOBAL const uchar* mask, real x, real y) {
  const Pixel p = real_pixel(camera, axes, x, y);
  const whole seen = is_in_image(camera, p) & (place->has_mask ? -1 : 0);
  const real u = place->rows[0][0] * p.x + place->rows[0][1] * p.y + place->rows[0][2];
  const real v = place->rows[1][0] * p.x + place->rows[1][1] * p.y + place->rows[1][2];
  const float last = to_real(landmark_side - 1);
  const whole inside = seen & (u >= 0.0f) & (v >= 0.0f) & (u < last) & (v < last);
  const real zero = splat(0.0f);
  const real value = sample(mask, landmark_side, landmark_side, inside ? u : zero, inside ? v : zero);
  return to_whole(inside ? fmin(value + 0.5f, splat(254.0f)) : seen ? zero : splat(to_real(unseen_pixel)));
}

/// The part of an aimed row that an obstacle covers; none if it is behind the camera.
MATH RowSpan obstacle_span(GLOBAL const Aim* aim, GLOBAL const Obstacle* obstacle, float y) {
  const Sphere from = {SHARED_VEC3(obstacle->from), splat(obstacle->radius)};
  const Sphere to = {SHARED_VEC3(obstacle->to), splat(obstacle->radius)};
  const Sphere a = aimed_disc(aim, from), b = aimed_disc(aim, to);
  RowSpan span = span_of(outline_half(a, b), outline_half(b, a), y);
  span.right = fmin(a.centre.z, b.centre.z) > 0.2f ? span.right : span.left;
  return span;
}

MATH_END
