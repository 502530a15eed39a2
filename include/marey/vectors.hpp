// Points and directions, in an image and in the world.
#pragma once

#include <cmath>
#include <cstddef>

namespace marey {

/// In an image, pixel centres lie at whole numbers.
struct Vec2 {
  float x, y;

  friend constexpr bool operator==(Vec2, Vec2) = default;
  friend constexpr Vec2 operator+(Vec2 a, Vec2 b) { return {a.x + b.x, a.y + b.y}; }
  friend constexpr Vec2 operator-(Vec2 a, Vec2 b) { return {a.x - b.x, a.y - b.y}; }
  friend constexpr Vec2 operator*(float scale, Vec2 a) { return {scale * a.x, scale * a.y}; }
};

struct Vec3 {
  float x, y, z;

  constexpr float& operator[](std::size_t axis) { return axis == 0 ? x : axis == 1 ? y : z; }
  constexpr float operator[](std::size_t axis) const { return axis == 0 ? x : axis == 1 ? y : z; }

  friend constexpr bool operator==(Vec3, Vec3) = default;
  friend constexpr Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend constexpr Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  friend constexpr Vec3 operator-(Vec3 a) { return {-a.x, -a.y, -a.z}; }
  friend constexpr Vec3 operator*(float scale, Vec3 a) { return {scale * a.x, scale * a.y, scale * a.z}; }
  constexpr Vec3& operator+=(Vec3 other) { return *this = *this + other; }
};

constexpr float dot(Vec2 a, Vec2 b) { return a.x * b.x + a.y * b.y; }
constexpr float dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

constexpr Vec3 cross(Vec3 a, Vec3 b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

inline float length(Vec2 a) { return std::sqrt(dot(a, a)); }
inline float length(Vec3 a) { return std::sqrt(dot(a, a)); }

/// Scaled to length 1. The zero vector stays zero.
inline Vec3 normalised(Vec3 a) { return 1 / std::sqrt(dot(a, a) + 1e-20F) * a; }

}  // namespace marey
