// Rotations for scalar code. Unlike the kernels' series, these are exact at any angle.
#pragma once

#include <numbers>
#include <string_view>

#include "engine/geometry/vectors.hpp"

MATH_BEGIN

inline constexpr float half_turn = std::numbers::pi_v<float>;
inline constexpr float degree = half_turn / 180;

inline Quaternion operator*(Quaternion a, Quaternion b) { return product(a, b); }
inline Quaternion inverse(Quaternion q) { return {q.w, -1 * q.v}; }
Quaternion normalised(Quaternion q);

/// The turn about `vector` by its length.
Quaternion turn_by(Vec3 vector);

/// The inverse of `turn_by`, the shorter way round.
Vec3 rotation_vector(Quaternion q);

using EulerAngles = std::array<float, 3>;

/// Radians about the moving axes, in an `order` such as "ZXY". The second is within a quarter turn.
EulerAngles euler_angles(Quaternion q, std::string_view order);

/// Of all the angles that make this rotation, the closest to `previous`.
EulerAngles euler_angles_after(const EulerAngles& previous, Quaternion q, std::string_view order);

MATH_END
