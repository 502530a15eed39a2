// Projection into real cameras with distortion, and into virtual "aimed" cameras that look at the subject.
#pragma once

#include "cl_kernels/math/memory.h"
#include "cl_kernels/math/space.h"
#include "cl_kernels/records/body.h"

MATH_BEGIN

typedef struct {
  real x, y;
  whole valid;  ///< It lies ahead of the camera, and where the lens model holds.
} Pixel;

MATH Vec3 camera_direction(GLOBAL const Camera* camera, Vec3 world) {
  GLOBAL const float* r = camera->rotation;
  return vec3(dot3(SHARED_VEC3(r), world), dot3(SHARED_VEC3(r + 3), world), dot3(SHARED_VEC3(r + 6), world));
}

MATH Vec3 camera_point(GLOBAL const Camera* camera, Vec3 world) {
  return plus(camera_direction(camera, world), SHARED_VEC3(camera->translation));
}

MATH Vec3 world_direction(GLOBAL const Camera* camera, Vec3 d) {
  GLOBAL const float* r = camera->rotation;
  return plus(plus(times(SHARED_VEC3(r), d.x), times(SHARED_VEC3(r + 3), d.y)),
              times(SHARED_VEC3(r + 6), d.z));
}

MATH Vec3 camera_centre(GLOBAL const Camera* camera) {
  return times(world_direction(camera, SHARED_VEC3(camera->translation)), splat(-1.0f));
}

/// atan(r) / r, from r squared. Halving the angle twice leaves a series that converges quickly.
MATH real arctangent_ratio(real r2) {
  const real first = quick_recip(1.0f + quick_sqrt(1.0f + r2));
  const real second = first * quick_recip(1.0f + quick_sqrt(1.0f + r2 * first * first));
  const real t = r2 * second * second;
  return 4.0f * second *
         (1.0f + t * (-1.0f / 3 + t * (1.0f / 5 + t * (-1.0f / 7 + t * (1.0f / 9 - t * (1.0f / 12))))));
}

/// Projects a point that is given in the camera's frame.
MATH Pixel pixel_of(GLOBAL const Camera* camera, Vec3 point) {
  GLOBAL const float* k = camera->distortion;
  const real per_depth = 1.0f / fmax(point.z, splat(1e-6f));
  const real x = point.x * per_depth;
  const real y = point.y * per_depth;
  const real r2 = x * x + y * y;
  real distorted_x, distorted_y;
  if (camera->fisheye) {
    const real ratio = arctangent_ratio(r2);
    const real a2 = ratio * ratio * r2;
    const real scale = ratio * (1.0f + a2 * (k[0] + a2 * (k[1] + a2 * (k[2] + a2 * k[3]))));
    distorted_x = x * scale;
    distorted_y = y * scale;
  } else {
    const real scale =
        (1.0f + r2 * (k[0] + r2 * (k[1] + r2 * k[4]))) / (1.0f + r2 * (k[5] + r2 * (k[6] + r2 * k[7])));
    distorted_x = x * scale + 2.0f * k[2] * x * y + k[3] * (r2 + 2.0f * x * x);
    distorted_y = y * scale + 2.0f * k[3] * x * y + k[2] * (r2 + 2.0f * y * y);
  }
  const Pixel pixel = {camera->fx * distorted_x + camera->skew * distorted_y + camera->cx,
                       camera->fy * distorted_y + camera->cy,
                       (point.z > 0.0f) & (r2 <= camera->valid_radius2)};
  return pixel;
}

MATH whole is_in_image(GLOBAL const Camera* camera, Pixel p) {
  return p.valid & (p.x >= 0.0f) & (p.y >= 0.0f) & (p.x <= to_real(camera->width - 1)) &
         (p.y <= to_real(camera->height - 1));
}

/// The axes of the aimed camera. It shares the real one's centre, looks at the pelvis, is upright, and spans
/// 1.5 times the subject's height there, which is enough for any limb's reach.
typedef struct {
  Vec3 right, down, ahead;
  real focal;
} AimAxes;

MATH AimAxes aim_axes(GLOBAL const Camera* camera, GLOBAL const BodyState* state, Vec3 up) {
  const Vec3 to_subject = minus(SHARED_VEC3(state->values + root_position), camera_centre(camera));
  AimAxes axes;
  axes.ahead = unit3(to_subject);
  // For a camera that looks straight down, its own x axis sets the roll.
  const Vec3 level = plus(cross3(axes.ahead, up), times(SHARED_VEC3(camera->rotation), splat(1e-3f)));
  axes.down = unit3(cross3(axes.ahead, level));
  axes.right = cross3(axes.down, axes.ahead);
  axes.focal = to_real(aimed_side) * fmax(dot3(to_subject, axes.ahead), splat(0.1f)) /
               (1.5f * state->values[stature_value]);
  return axes;
}

/// Where a point of the aimed view lies in the real one. Aimed coordinates span [0, aimed_side), with pixel
/// centres at halves.
MATH Pixel real_pixel(GLOBAL const Camera* camera, AimAxes axes, real x, real y) {
  const float half_side = 0.5f * to_real(aimed_side);
  const Vec3 ray = plus(plus(times(axes.right, x - half_side), times(axes.down, y - half_side)),
                        times(axes.ahead, axes.focal));
  return pixel_of(camera, camera_direction(camera, ray));
}

/// Samples the real image at a point of the aimed one. Values are capped below `unseen_pixel`.
MATH whole aimed_pixel(GLOBAL const Camera* camera, AimAxes axes, GLOBAL const uchar* images, real x,
                       real y) {
  const Pixel p = real_pixel(camera, axes, x, y);
  const whole seen = is_in_image(camera, p);
  const real zero = splat(0.0f);
  const real value = sample(images + camera->pixel_offset, camera->width, camera->height, seen ? p.x : zero,
                            seen ? p.y : zero);
  return to_whole(seen ? fmin(value + 0.5f, splat(254.0f)) : splat(to_real(unseen_pixel)));
}

/// A sphere in the world, or a disc in an image with z as its depth.
typedef struct {
  Vec3 centre;
  real radius;
} Sphere;

MATH Sphere aimed_disc(GLOBAL const Aim* aim, Sphere sphere) {
  const real x = dot3(SHARED_VEC3(aim->rows[0]), sphere.centre) + aim->rows[0][3];
  const real y = dot3(SHARED_VEC3(aim->rows[1]), sphere.centre) + aim->rows[1][3];
  const real z = fmax(dot3(SHARED_VEC3(aim->rows[2]), sphere.centre) + aim->rows[2][3], splat(0.05f));
  const real scale = aim->focal * quick_recip(z);
  const float half_side = 0.5f * to_real(aimed_side);
  const Sphere disc = {vec3(x * scale + half_side, y * scale + half_side, z), sphere.radius * scale};
  return disc;
}

MATH Aim aim_of(GLOBAL const Camera* camera, AimAxes axes) {
  const Vec3 rows[3] = {axes.right, axes.down, axes.ahead};
  Aim aim;
  UNROLL for (int i = 0; i < 3; ++i) {
    aim.rows[i][0] = FIRST_LANE(rows[i].x);
    aim.rows[i][1] = FIRST_LANE(rows[i].y);
    aim.rows[i][2] = FIRST_LANE(rows[i].z);
    aim.rows[i][3] = -FIRST_LANE(dot3(rows[i], camera_centre(camera)));
  }
  aim.focal = FIRST_LANE(axes.focal);
  return aim;
}

MATH_END
