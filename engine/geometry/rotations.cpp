#include "engine/geometry/rotations.hpp"

namespace marey {
namespace {

Vec3 axis_named(char name) {
  Vec3 axis{};
  axis[name - 'X'] = 1;
  return axis;
}

/// In gimbal lock the first angle is free. It then is `first_if_locked`, and the third makes up for it.
Vec3 decompose(Quaternion q, std::string_view order, float first_if_locked) {
  const Vec3 i = axis_named(order[0]);
  const Vec3 j = axis_named(order[1]);
  const Vec3 k = axis_named(order[2]);
  const float handedness = dot(cross(i, j), k);

  const Vec3 last_axis = rotated(q, k);
  const bool is_locked = length(cross(last_axis, i)) < 1e-4F;
  const float first =
      is_locked ? first_if_locked : std::atan2(-handedness * dot(last_axis, j), dot(last_axis, k));
  const Quaternion rest = turn_by(-first * i) * q;
  const Vec3 tilted = rotated(rest, k);
  const Vec3 spun = rotated(inverse(rest), j);
  return {first, std::atan2(handedness * dot(tilted, i), dot(tilted, k)),
          std::atan2(handedness * dot(spun, i), dot(spun, j))};
}

}  // namespace

Quaternion normalised(Quaternion q) {
  const float scale = 1 / std::hypot(q.w, length(q.v));
  return {scale * q.w, scale * q.v};
}

Quaternion turn_by(Vec3 vector) {
  const float angle = length(vector);
  return {std::cos(angle / 2), (angle > 0 ? std::sin(angle / 2) / angle : 0) * vector};
}

Vec3 rotation_vector(Quaternion q) {
  const float sine = length(q.v);
  return (sine > 0 ? std::copysign(2 * std::atan2(sine, std::abs(q.w)) / sine, q.w) : 0) * q.v;
}

Quaternion turn_from_z(Vec3 to) {
  if (to.z < -0.9999F) return {0, {1, 0, 0}};
  const float w = std::sqrt((1 + to.z) / 2);
  return {w, (0.5F / w) * Vec3{-to.y, to.x, 0}};
}

Vec3 euler_angles(Quaternion q, std::string_view order) { return decompose(q, order, 0); }

Vec3 euler_angles_after(Vec3 previous, Quaternion q, std::string_view order) {
  const auto step_to = [&](Vec3 angles) {
    for (std::size_t i = 0; i < 3; ++i) angles[i] = std::remainder(angles[i] - previous[i], 2 * half_turn);
    return angles;
  };
  const auto [a, b, c] = decompose(q, order, previous[0]);
  const Vec3 direct = step_to({a, b, c});
  const Vec3 flipped = step_to({a + half_turn, half_turn - b, c + half_turn});
  return previous + (length(direct) <= length(flipped) ? direct : flipped);
}

}  // namespace marey
