// The 3D view is made for people in a studio, so a scene of another size is shown as a model of theirs.
#pragma once

#include "engine/geometry/rig.hpp"
#include "jobs/layers.hpp"

namespace marey::jobs {

struct ModelRoom {
  std::shared_ptr<const Room> room;
  float scale;

  /// The first camera is taken to be upright, with the scene at `distance` ahead of it.
  ModelRoom(std::vector<std::string> names, std::vector<Camera> cameras, float distance) {
    const Camera& first = cameras.front();
    const float across = std::hypot(math::to_real(first.width), math::to_real(first.height)) / first.fx;
    const float model_distance_m = std::clamp(3 / across, 2.0F, 8.0F);
    scale = model_distance_m / distance;
    scale_world(cameras, scale);
    const Vec3 up = math::world_direction(&first, Vec3{0, -1, 0});
    const body::Ground ground{up, dot(position_of(first), up) - 1.3F};
    room = std::make_shared<const Room>(Room{std::move(names), std::move(cameras), ground, true});
  }

  void rescale(std::vector<Vec3>& points) const {
    for (Vec3& point : points) point = scale * point;
  }
};

}  // namespace marey::jobs
