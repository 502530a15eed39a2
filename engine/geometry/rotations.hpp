// Rotations for scalar code. Unlike the kernels' series, these are exact at any angle.
#pragma once

#include <array>
#include <numbers>
#include <string_view>

#include "cl_kernels/math/kinematics.h"

MATH_BEGIN
inline Quaternion operator*(Quaternion a, Quaternion b) { return product(a, b); }
MATH_END

namespace marey {

using math::Quaternion;
using math::Rigid;

inline constexpr float half_turn = std::numbers::pi_v<float>;
inline constexpr float degree = half_turn / 180;

inline Quaternion inverse(Quaternion q) { return {q.w, -q.v}; }
Quaternion normalised(Quaternion q);

/// The rotation about `vector` by its length.
Quaternion turn_by(Vec3 vector);

/// The inverse of `turn_by`, the shorter way round.
Vec3 rotation_vector(Quaternion q);

/// The shortest rotation that takes z to the unit vector `to`.
Quaternion turn_from_z(Vec3 to);

/// Radians about the moving axes, in an `order` such as "ZXY". The second is within a quarter turn.
Vec3 euler_angles(Quaternion q, std::string_view order);

/// Of all the Euler angles that make this rotation, the closest to `previous`.
Vec3 euler_angles_after(Vec3 previous, Quaternion q, std::string_view order);

}  // namespace marey
