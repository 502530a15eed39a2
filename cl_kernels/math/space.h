// Vectors and rotations.
#pragma once

#include "cl_kernels/math/real.h"

#if !defined(__OPENCL_C_VERSION__) && !defined(MAREY_LANES)
#define SCALAR_HOST
#include "marey/vectors.hpp"
#endif

MATH_BEGIN

// Scalar host code passes its own vectors to the formulas, with no conversion.
#ifndef SCALAR_HOST
typedef struct {
  real x, y, z;
} Vec3;
#endif

typedef struct {
  real w;
  Vec3 v;
} Quaternion;

MATH Vec3 vec3(real x, real y, real z) {
  const Vec3 v = {x, y, z};
  return v;
}
MATH Vec3 plus(Vec3 a, Vec3 b) { return vec3(a.x + b.x, a.y + b.y, a.z + b.z); }
MATH Vec3 minus(Vec3 a, Vec3 b) { return vec3(a.x - b.x, a.y - b.y, a.z - b.z); }
MATH Vec3 times(Vec3 a, real s) { return vec3(a.x * s, a.y * s, a.z * s); }
MATH real dot3(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
MATH Vec3 cross3(Vec3 a, Vec3 b) {
  return vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}
MATH Vec3 unit3(Vec3 a) { return times(a, quick_rsqrt(dot3(a, a) + 1e-20f)); }

/// From three floats that all lanes share.
#define SHARED_VEC3(floats) vec3(splat((floats)[0]), splat((floats)[1]), splat((floats)[2]))

MATH Quaternion shared_quaternion(GLOBAL const float* wxyz) {
  const Quaternion q = {splat(wxyz[0]), SHARED_VEC3(wxyz + 1)};
  return q;
}

/// The rotation by b, then by a.
MATH Quaternion product(Quaternion a, Quaternion b) {
  const Quaternion q = {a.w * b.w - dot3(a.v, b.v),
                        plus(plus(times(b.v, a.w), times(a.v, b.w)), cross3(a.v, b.v))};
  return q;
}

MATH Vec3 rotated(Quaternion q, Vec3 p) {
  const Vec3 twice = times(cross3(q.v, p), splat(2.0f));
  return plus(plus(p, times(twice, q.w)), cross3(q.v, twice));
}

/// The rotation about `axis` by its length. Taylor series in the squared half angle need no square root and
/// no special case at zero, and are good to 1e-4 up to 4 radians.
MATH Quaternion turn_about(Vec3 axis) {
  const real h = 0.25f * dot3(axis, axis);
  const real cosine =
      1.0f +
      h * (-1.0f / 2 + h * (1.0f / 24 + h * (-1.0f / 720 + h * (1.0f / 40320 - h * (1.0f / 3628800)))));
  const real sinc = 1.0f + h * (-1.0f / 6 + h * (1.0f / 120 + h * (-1.0f / 5040 + h * (1.0f / 362880))));
  const Quaternion q = {cosine, times(axis, 0.5f * sinc)};
  return q;
}

MATH Quaternion swing_and_twist(Vec3 angles) {
  const real zero = splat(0.0f);
  return product(turn_about(vec3(angles.x, angles.y, zero)), turn_about(vec3(zero, zero, angles.z)));
}

MATH_END
