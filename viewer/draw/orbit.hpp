#pragma once

#include "engine/geometry/rotations.hpp"
#include "viewer/frame/theme.hpp"

namespace marey::viewer {

/// The camera of the 3D view, which circles a target and stays upright.
struct Orbit {
  static constexpr float near_m = 0.05F;

  Vec3 up{0, 0, 1};
  Vec3 target{0, 0, 1};
  float heading = 0.35F, elevation = 0.33F;
  float distance_m = 5;
  ImRect area;

  /// A horizontal vector, from its two components in the floor's plane.
  [[nodiscard]] Vec3 level(float x, float y) const { return rotated(turn_from_z(up), {x, y, 0}); }

  [[nodiscard]] Vec3 ahead() const {
    return -std::cos(elevation) * level(std::cos(heading), std::sin(heading)) - std::sin(elevation) * up;
  }
  [[nodiscard]] Vec3 right() const { return level(-std::sin(heading), std::cos(heading)); }
  [[nodiscard]] Vec3 down() const { return cross(ahead(), right()); }
  [[nodiscard]] Vec3 eye() const { return target - distance_m * ahead(); }
  [[nodiscard]] float focal() const { return 1.15F * std::min(area.GetHeight(), 1.2F * area.GetWidth()); }
};

/// Projects points into the window through an orbit's camera, whose axes it computes once.
class Projector {
 public:
  explicit Projector(const Orbit& orbit)
      : eye_(orbit.eye()),
        axes_{orbit.right(), orbit.down(), orbit.ahead()},
        focal_(orbit.focal()),
        middle_(orbit.area.GetCenter()) {}

  [[nodiscard]] float depth_of(Vec3 point) const { return dot(point - eye_, axes_[2]); }

  [[nodiscard]] std::optional<ImVec2> operator()(Vec3 point) const {
    const float depth = depth_of(point);
    if (depth < Orbit::near_m) return std::nullopt;
    return middle_ + ImVec2(dot(point - eye_, axes_[0]), dot(point - eye_, axes_[1])) * (focal_ / depth);
  }

  [[nodiscard]] Vec3 point_at(ImVec2 place, float depth) const {
    const ImVec2 slope = (place - middle_) / focal_;
    return eye_ + depth * (slope.x * axes_[0] + slope.y * axes_[1] + axes_[2]);
  }

 private:
  Vec3 eye_;
  std::array<Vec3, 3> axes_;
  float focal_;
  ImVec2 middle_;
};

}  // namespace marey::viewer
