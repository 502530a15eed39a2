#include "engine/geometry/rig.hpp"

#include <algorithm>
#include <opencv2/core/affine.hpp>

#include "engine/geometry/intrinsics.hpp"
#include "marey/error.hpp"

namespace marey {
namespace {

/// The squared radius on the plane z = 1 up to which the distortion is monotonic.
float unfolded_radius2(Camera camera) {
  camera.fx = 1;
  camera.cx = 0;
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
  if (lens.distortion.size() > (lens.fisheye ? 4 : 8))
    throw UsageError("a lens has at most 8 distortion coefficients, and a fisheye at most 4");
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
  camera.fx *= sx;
  camera.skew *= sx;
  camera.fy *= sy;
  camera.cx = (camera.cx + 0.5F) * sx - 0.5F;
  camera.cy = (camera.cy + 0.5F) * sy - 0.5F;
  camera.width = size.width;
  camera.height = size.height;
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

bool is_on_border(const Camera& camera, Vec2 pixel) {
  const Vec2 to_far_corner = Vec2{math::to_real(camera.width - 1), math::to_real(camera.height - 1)} - pixel;
  return std::min({pixel.x, pixel.y, to_far_corner.x, to_far_corner.y}) < 2;
}

Vec3 position_of(const Camera& camera) { return math::camera_centre(&camera); }

std::optional<Vec2> project(const Camera& camera, Vec3 point) {
  const math::Pixel pixel = math::pixel_of(&camera, math::camera_point(&camera, point));
  return pixel.valid != 0 ? std::optional(Vec2{pixel.x, pixel.y}) : std::nullopt;
}

Vec3 ray_through(const Camera& camera, Vec2 pixel) { return ray_within(camera, pixel, 0); }

Vec3 ray_within(const Camera& camera, Vec2 pixel, float tolerance_px) {
  // Fixed-point iteration is quick, but stalls where a lens bends rays strongly, as a fisheye does.
  Vec3 ray{0, 0, 1};
  float miss_px = INFINITY;
  for (int iteration = 0; iteration < 30 && !(miss_px < tolerance_px); ++iteration) {
    const math::Pixel reached = math::pixel_of(&camera, ray);
    ray.x += (pixel.x - reached.x) / camera.fx;
    ray.y += (pixel.y - reached.y) / camera.fy;
    miss_px = length(pixel - Vec2{reached.x, reached.y});
  }
  if (!(miss_px < std::max(tolerance_px, 0.01F))) {
    const cv::Vec3f exact = Intrinsics::of(camera).ray({pixel.x, pixel.y});
    ray = {exact[0], exact[1], exact[2]};
  }
  return normalised(math::world_direction(&camera, ray));
}

}  // namespace marey
