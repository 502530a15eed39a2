// The shared formulas' vectors, for ordinary scalar code.
#pragma once

#include "cl_kernels/math/projection.h"
#include "engine/geometry/rig.hpp"

MATH_BEGIN

inline Vec3 operator+(Vec3 a, Vec3 b) { return plus(a, b); }
inline Vec3 operator-(Vec3 a, Vec3 b) { return minus(a, b); }
inline Vec3 operator*(float s, Vec3 a) { return times(a, s); }
inline float length(Vec3 a) { return sqrt(dot3(a, a)); }
inline Vec3 vec3(const Point3& p) { return {p[0], p[1], p[2]}; }
inline Point3 point3(Vec3 v) { return {v.x, v.y, v.z}; }

/// The shortest turn that takes z to the unit vector `to`.
inline Quaternion turn_from_z(Vec3 to) {
  if (to.z < -0.9999F) return {0, {1, 0, 0}};
  const float w = sqrt((1 + to.z) / 2);
  return {w, (0.5F / w) * Vec3{-to.y, to.x, 0}};
}

MATH_END
