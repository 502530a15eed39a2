// The edge cue for arms. An arm in front of the trunk is invisible in a silhouette, but its two sides show as
// edges in the colour image.
#pragma once

#include "cl_kernels/math/kinematics.h"
#include "cl_kernels/math/pixels.h"
#include "cl_kernels/math/projection.h"

MATH_BEGIN

enum { arm_samples = 4 };

/// A body part projected into a camera: the disc at its first end (z is its depth), and the offset from that
/// to the disc at its other end.
typedef struct {
  Sphere start, step;
  real per_length2;
} ProjectedPart;

MATH ProjectedPart project_part(GLOBAL const Camera* camera, GLOBAL const float* spheres, int stride,
                                int part) {
  Sphere ends[2];
  UNROLL for (int end = 0; end < 2; ++end) {
    const Sphere sphere = load_sphere(spheres, stride, 2 * part + end);
    Vec3 centre = camera_point(camera, sphere.centre);
    SETTLE(centre.x);
    SETTLE(centre.y);
    SETTLE(centre.z);
    const Pixel pixel = pixel_of(camera, centre);
    ends[end].centre =
        vec3(pixel.valid ? pixel.x : splat(-1e5f), pixel.valid ? pixel.y : splat(-1e5f), centre.z);
    ends[end].radius = sphere.radius * camera->fx * quick_recip(fmax(centre.z, splat(0.05f)));
    SETTLE(ends[end].centre.x);
    SETTLE(ends[end].centre.y);
  }
  const Vec3 step = minus(ends[1].centre, ends[0].centre);
  const ProjectedPart seen = {ends[0],
                              {step, ends[1].radius - ends[0].radius},
                              quick_recip(step.x * step.x + step.y * step.y + 1e-3f)};
  return seen;
}

MATH Sphere disc_along(ProjectedPart part, real share) {
  const Sphere disc = {plus(part.start.centre, times(part.step.centre, share)),
                       part.start.radius + share * part.step.radius};
  return disc;
}

MATH Sphere arm_sample(ProjectedPart arm, int i) {
  return disc_along(arm, splat((to_real(i) + 0.6f) / to_real(arm_samples)));
}

/// Bit i says that sample i of a part of an arm overlaps this part of the trunk in the image, and bit
/// `arm_samples` + i that it also lies behind it.
MATH whole overlaps_with(ProjectedPart arm, ProjectedPart trunk) {
  const whole none = to_whole(splat(0.0f));
  whole bits = none;
  UNROLL_UNLESS_LEAN for (int i = 0; i < arm_samples; ++i) {
    const Vec3 point = arm_sample(arm, i).centre, from = minus(point, trunk.start.centre),
               axis = trunk.step.centre;
    const Sphere nearest =
        disc_along(trunk, clamp((from.x * axis.x + from.y * axis.y) * trunk.per_length2, 0.0f, 1.0f));
    const Vec3 apart = minus(point, nearest.centre);
    const whole own = apart.z > 0.0f ? none + (1 << i | 1 << (arm_samples + i)) : none + (1 << i);
    bits |= apart.x * apart.x + apart.y * apart.y < nearest.radius * nearest.radius ? own : none;
  }
  return bits;
}

MATH whole colour_near(GLOBAL const Camera* camera, GLOBAL const uchar* colours, real x, real y) {
  const whole column = to_whole(clamp(x + 0.5f, 0.0f, to_real(camera->width - 1)));
  const whole row = to_whole(clamp(y + 0.5f, 0.0f, to_real(camera->height - 1)));
  return gather_pixel(colours + 3 * (ulong)camera->pixel_offset, row * camera->width + column, 3);
}

/// The cost of one side of the arm: from -0.6 for a clear edge to 0.4 for none. (x, y) is the offset from the
/// arm's axis to that side.
MATH real side_cost(GLOBAL const Camera* camera, GLOBAL const uchar* colours, Vec3 axis, real x, real y) {
  const whole inner = colour_near(camera, colours, axis.x + 0.6f * x, axis.y + 0.6f * y);
  const whole outer = colour_near(camera, colours, axis.x + 1.4f * x, axis.y + 1.4f * y);
  real contrast = splat(0.0f);
  UNROLL for (int c = 0; c < 3; ++c) contrast += fabs(channel_of(inner, c) - channel_of(outer, c));
  return 0.4f - fmin(contrast * (1.0f / 90), splat(1.0f));
}

/// The cost of one part of an arm in one view, summed over those of its samples that overlap some part of the
/// trunk and are behind none.
MATH real arm_edge_cost(GLOBAL const Camera* camera, GLOBAL const uchar* colours, ProjectedPart arm,
                        whole overlaps) {
  const real per_length = quick_sqrt(arm.per_length2);
  real sum = splat(0.0f);
  ROLLED_IF_LEAN for (int i = 0; i < arm_samples; ++i) {
    const Sphere disc = arm_sample(arm, i);
    const Pixel middle = {disc.centre.x, disc.centre.y, (overlaps >> i & (1 | 1 << arm_samples)) == 1};
    const whole counts = is_in_image(camera, middle);
    if (!any_lane(counts)) continue;
    const real x = -arm.step.centre.y * per_length * disc.radius,
               y = arm.step.centre.x * per_length * disc.radius;
    const real both =
        side_cost(camera, colours, disc.centre, x, y) + side_cost(camera, colours, disc.centre, -x, -y);
    sum += counts ? both : splat(0.0f);
  }
  return sum;
}

/// The weight of the cost summed over both arms and all views, relative to the span cost.
MATH float arm_edge_weight(int views) { return 0.1f / to_real(2 * arm_samples * 2 * arm_parts * views); }

MATH_END
