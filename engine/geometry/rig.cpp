#include "engine/geometry/rig.hpp"

#include <algorithm>
#include <opencv2/core/affine.hpp>

#include "engine/geometry/vectors.hpp"

namespace marey {
namespace {

/// How far from the axis the image still moves outwards as the point does.
float unfolded_radius2(Camera camera) {
  camera.fx = 1, camera.cx = 0;
  float radius = 0.05F;
  for (float reached = 0; radius < 50; radius *= 1.02F) {
    const float x = math::pixel_of(&camera, {radius, 0, 1}).x;
    if (!(x > reached)) break;
    reached = x;
  }
  return radius * radius;
}

}  // namespace

Camera make_camera(Size size, const Lens& lens, std::array<double, 3> rotation,
                   std::array<double, 3> translation) {
  const auto narrow = [](double value) { return static_cast<float>(value); };
  Camera camera{.fx = narrow(lens.fx),
                .fy = narrow(lens.fy),
                .cx = narrow(lens.cx),
                .cy = narrow(lens.cy),
                .skew = narrow(lens.skew),
                .fisheye = lens.fisheye ? 1 : 0,
                .width = size.width,
                .height = size.height};
  std::ranges::transform(cv::Affine3d(cv::Vec3d(rotation.data())).rotation().val, camera.rotation, narrow);
  std::ranges::transform(translation, camera.translation, narrow);
  std::ranges::transform(lens.distortion, camera.distortion, narrow);
  camera.valid_radius2 = unfolded_radius2(camera);
  return camera;
}

std::optional<Camera> resized(Camera camera, Size size) {
  const float sx = static_cast<float>(size.width) / static_cast<float>(camera.width);
  const float sy = static_cast<float>(size.height) / static_cast<float>(camera.height);
  if (std::abs(sx / sy - 1) > 0.005F) return std::nullopt;
  camera.fx *= sx, camera.skew *= sx, camera.fy *= sy;
  camera.cx = (camera.cx + 0.5F) * sx - 0.5F;
  camera.cy = (camera.cy + 0.5F) * sy - 0.5F;
  camera.width = size.width, camera.height = size.height;
  return camera;
}

Camera reframed(Camera camera, float factor, Size size) {
  const auto middle = [](int side) { return 0.5F * static_cast<float>(side - 1); };
  camera.fx *= factor;
  camera.fy *= factor;
  camera.skew *= factor;
  camera.cx = middle(size.width) + factor * (camera.cx - middle(camera.width));
  camera.cy = middle(size.height) + factor * (camera.cy - middle(camera.height));
  camera.width = size.width;
  camera.height = size.height;
  return camera;
}

void scale_world(std::vector<Camera>& cameras, float factor) {
  for (Camera& camera : cameras) {
    for (float& length : camera.translation) length *= factor;
  }
}

bool is_on_border(const Camera& camera, float x, float y) {
  return std::min({x, y, math::to_real(camera.width - 1) - x, math::to_real(camera.height - 1) - y}) < 2;
}

Point3 ray_through(const Camera& camera, float x, float y) {
  math::Vec3 ray{0, 0, 1};
  for (int iteration = 0; iteration < 30; ++iteration) {
    const math::Pixel reached = math::pixel_of(&camera, ray);
    ray.x += (x - reached.x) / camera.fx;
    ray.y += (y - reached.y) / camera.fy;
  }
  return point3(unit3(world_direction(&camera, ray)));
}

}  // namespace marey
