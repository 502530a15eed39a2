#pragma once

#include "cl_kernels/math/kinematics.h"

MATH_BEGIN

/// One part of the estimated body in one real view.
MATH DrawnPart drawn_part(GLOBAL const Camera* camera, GLOBAL const float* spheres, int parts, int cuboids,
                          int part) {
  DrawnPart drawn = {{0.0f}, {0.0f}, {0.0f}};
  int valid = 1;
  UNROLL for (int end = 0; end < 2; ++end) {
    const Sphere sphere = load_sphere(spheres, particle_stride(1), 2 * part + end);
    const Vec3 centre = camera_point(camera, sphere.centre);
    const Pixel middle = pixel_of(camera, centre);

    // Perspective and the lens stretch the disc; take the radius of one with the same area.
    const Vec3 across = unit3(vec3(centre.z, splat(0.0f), -centre.x));
    const Pixel a = pixel_of(camera, plus(centre, times(across, sphere.radius)));
    const Pixel b = pixel_of(camera, plus(centre, times(cross3(unit3(centre), across), sphere.radius)));
    const real area = fabs((a.x - middle.x) * (b.y - middle.y) - (a.y - middle.y) * (b.x - middle.x));
    drawn.x[end] = FIRST_LANE(middle.x);
    drawn.y[end] = FIRST_LANE(middle.y);
    drawn.radius[end] = sqrt(FIRST_LANE(area));
    valid = valid && FIRST_LANE(middle.valid & a.valid & b.valid);
    if (!cuboids) continue;
    const Sphere side = load_sphere(spheres, particle_stride(1), 2 * (parts + part) + end);
    const Pixel on_side = pixel_of(camera, camera_point(camera, side.centre));
    drawn.x[2 + end] = FIRST_LANE(on_side.x);
    drawn.y[2 + end] = FIRST_LANE(on_side.y);
  }
  UNROLL for (int i = 0; i < 4; ++i) {
    drawn.x[i] = valid ? drawn.x[i] : 0.0f;
    drawn.y[i] = valid ? drawn.y[i] : 0.0f;
    drawn.radius[i / 2] = valid ? drawn.radius[i / 2] : 0.0f;
  }
  return drawn;
}

MATH_END
