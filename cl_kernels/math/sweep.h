// Plane sweep. Cameras are given in the frame of the first, whose depth is sought.
#pragma once

#include "cl_kernels/math/paths.h"
#include "cl_kernels/math/projection.h"

/// The value of a sample outside a view. It is so large that it shows in any window's sum.
#define OUT_OF_VIEW 1e6f

MATH_BEGIN

enum { max_sweep_radius = 4 };

MATH int has_distortion(GLOBAL const Camera* camera) {
  int any = camera->fisheye;
  for (int i = 0; i < 8; ++i) any |= camera->distortion[i] != 0.0f;
  return any;
}

/// Undistorts a pixel to a point at depth 1. Secant steps along the radius converge for wide lenses too.
MATH Vec3 ray_of(GLOBAL const Camera* camera, real x, real y) {
  const real distorted_y = (y - camera->cy) / camera->fy;
  const real distorted_x = (x - camera->cx - camera->skew * distorted_y) / camera->fx;
  Vec3 ray = vec3(distorted_x, distorted_y, splat(1.0f));
  for (int i = has_distortion(camera) ? 0 : 8; i < 8; ++i) {
    const Pixel here = pixel_of(camera, ray);
    const Pixel out = pixel_of(camera, vec3(1.02f * ray.x, 1.02f * ray.y, ray.z));
    const real dx = (out.x - here.x) / camera->fx, dy = (out.y - here.y) / camera->fy;
    const real slope = (dx * ray.x + dy * ray.y + 1e-5f) / (0.02f * (ray.x * ray.x + ray.y * ray.y) + 1e-5f);
    const real reach = 1.0f / fmax(slope, splat(0.1f));
    ray.x += reach * (x - here.x) / camera->fx;
    ray.y += reach * (y - here.y) / camera->fy;
  }
  return ray;
}

/// The grey level, minus 128, of a point on a ray in one view. `turned` is the ray in that view's axes.
MATH real sample_along_ray(GLOBAL const Camera* camera, int is_distorted, GLOBAL const uchar* images,
                           Vec3 turned, real inverse_depth) {
  const Vec3 point = plus(turned, times(SHARED_VEC3(camera->translation), inverse_depth));
  Pixel pixel;
  if (is_distorted) {
    pixel = pixel_of(camera, point);
  } else {
    const real per_depth = 1.0f / point.z;
    pixel.x = (camera->fx * point.x + camera->skew * point.y) * per_depth + camera->cx;
    pixel.y = camera->fy * point.y * per_depth + camera->cy;
    pixel.valid = point.z > 0.0f;
  }
  const whole is_seen = is_in_image(camera, pixel);
  const real grey = sample(images + camera->pixel_offset, camera->width, camera->height,
                           is_seen ? pixel.x : splat(0.0f), is_seen ? pixel.y : splat(0.0f));
  return is_seen ? grey - 128.0f : splat(OUT_OF_VIEW);
}

/// The inverse norm of a zero-mean window. The added constant keeps a flat window's noise from correlating.
MATH real window_scale(real sum, real squares, float pixels) {
  return quick_rsqrt(fmax(squares - sum * sum * (1.0f / pixels), splat(0.0f)) + 0.5f * pixels);
}

/// Normalised correlation with a window of the first view, whose mean and scale are given.
MATH real window_correlation(real sum, real squares, real products, real own_mean, real own_scale,
                             float pixels) {
  const real correlation = (products - own_mean * sum) * own_scale * window_scale(sum, squares, pixels);
  return sum < 0.5f * OUT_OF_VIEW ? correlation : splat(0.0f);
}

/// Only the better half of the views count, since the point may be occluded in the others (Kang et al.,
/// 2001).
MATH int kept_views(Sweep sweep) { return sweep.views / 2; }

MATH void keep_if_better(real* best, int count, real correlation) {
  for (int i = 0; i < count; ++i) {
    const real better = fmax(best[i], correlation);
    correlation = fmin(best[i], correlation);
    best[i] = better;
  }
}

MATH whole sweep_cost(const real* best, int count) {
  real sum = best[0];
  for (int i = 1; i < count; ++i) sum += best[i];
  return to_whole(clamp(1.0f - sum * (1.0f / to_real(count)), 0.0f, 1.0f) * to_real(max_level_cost) + 0.5f);
}

MATH_END
