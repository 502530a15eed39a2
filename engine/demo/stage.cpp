#include "engine/demo/stage.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numbers>
#include <opencv2/core/affine.hpp>

#include "engine/geometry/rig.hpp"
#include "marey/parallel.hpp"

namespace marey::demo {
namespace {

Bgr shaded(Bgr colour, float light) {
  const auto channel = [light](std::uint8_t value) {
    return cv::saturate_cast<std::uint8_t>(static_cast<float>(value) * light);
  };
  return {channel(colour.blue), channel(colour.green), channel(colour.red)};
}

Bgr backdrop(Vec3 origin, Vec3 ray) {
  constexpr float haze_m = 14;
  const float distance = ray.z < 0 ? std::min(-origin.z / ray.z, haze_m) : haze_m;
  const Vec3 floor = origin + distance * ray;
  const bool is_dark = (cvFloor(2 * floor.x) + cvFloor(2 * floor.y)) % 2 == 0;
  return shaded({222, 216, 210}, 1 - (is_dark ? 0.4F : 0.25F) * (1 - distance / haze_m));
}

/// An ellipsoid as the map that makes it the unit sphere, with a disc in the image that holds it.
struct ProjectedEllipsoid {
  ProjectedEllipsoid(const Ellipsoid& shape, const Camera& camera) : colour(shape.colour) {
    float radius = 0;
    for (std::size_t i = 0; i < 3; ++i) {
      const Vec3 axis = shape.half_axes.at(i);
      rows.at(i) = 1 / dot(axis, axis) * axis;
      radius = std::max(radius, length(axis));
    }
    eye = mapped(position_of(camera) - shape.centre);
    const Vec3 centre = math::camera_point(&camera, shape.centre);
    pixel = math::pixel_of(&camera, centre);
    reach = 1.3F * radius * camera.fx / centre.z;
  }

  [[nodiscard]] Vec3 mapped(Vec3 v) const { return {dot(rows[0], v), dot(rows[1], v), dot(rows[2], v)}; }

  /// How far along the ray it is hit; infinite if it is not.
  [[nodiscard]] float depth_along(Vec3 ray) const {
    const Vec3 d = mapped(ray);
    const float nearest = -dot(eye, d) / dot(d, d);
    const Vec3 closest = eye + nearest * d;
    const float room = 1 - dot(closest, closest);
    return room < 0 ? INFINITY : nearest - std::sqrt(room / dot(d, d));
  }

  [[nodiscard]] Vec3 normal_at(Vec3 ray, float depth) const {
    const Vec3 p = eye + depth * mapped(ray);
    return normalised(p.x * rows[0] + p.y * rows[1] + p.z * rows[2]);
  }

  std::array<Vec3, 3> rows{};
  Vec3 eye{};
  math::Pixel pixel{};
  float reach;
  Bgr colour;
};

}  // namespace

Stage::Stage(int views, Size size) {
  for (int view = 0; view < views; ++view) {
    // Uneven angles and heights, so that no two cameras face each other and see the same outline.
    const double angle = 2 * std::numbers::pi * (view + 0.55 * view / views) / views;
    const cv::Vec3d position{4.2 * std::cos(angle), 4.2 * std::sin(angle), view % 2 == 0 ? 1.3 : 2.4};
    const cv::Vec3d ahead = cv::normalize(cv::Vec3d{0, 0, 0.85} - position);
    const cv::Vec3d right = cv::normalize(ahead.cross({0, 0, 1}));
    const cv::Vec3d down = ahead.cross(right);
    const cv::Matx33d turn{right[0], right[1], right[2], down[0], down[1],
                           down[2],  ahead[0], ahead[1], ahead[2]};
    const auto rotation = std::to_array(cv::Affine3d(turn).rvec().val);
    const auto translation = std::to_array((-turn * position).val);
    const double focal_px = 1.45 * size.height;
    const Lens lens{focal_px, focal_px, (size.width - 1) / 2.0, (size.height - 1) / 2.0, 0, {}, false};

    rig_.names.push_back(fmt::format("cam{}", view + 1));
    rig_.cameras.push_back(make_camera(size, lens, rotation, translation));
    rig_text_ += fmt::format(
        "\n[{}]\nsize = [{}, {}]\nmatrix = [[{}, 0, {}], [0, {}, {}], [0, 0, 1]]\ndistortions = [0, 0, 0, "
        "0]\n"
        "rotation = [{}]\ntranslation = [{}]\n",
        rig_.names.back(), size.width, size.height, lens.fx, lens.cx, lens.fy, lens.cy,
        fmt::join(rotation, ", "), fmt::join(translation, ", "));
  }
}

void Stage::render(const Figure& figure, int view, ImageView<std::uint8_t> silhouette,
                   ImageView<Bgr> colour) const {
  const Camera& camera = rig_.cameras[view];
  const Vec3 origin = position_of(camera);
  std::vector<ProjectedEllipsoid> targets;
  targets.reserve(figure.flesh.size());
  for (const Ellipsoid& shape : figure.flesh) targets.emplace_back(shape, camera);

  parallel_for(camera.height, 8, [&](int begin, int end) {
    for (int y = begin; y < end; ++y) {
      auto in_row = targets;
      std::erase_if(in_row, [&](const ProjectedEllipsoid& target) {
        return std::abs(target.pixel.y - math::to_real(y)) > target.reach;
      });
      for (int x = 0; x < camera.width; ++x) {
        const Vec3 ray = math::world_direction(&camera, {(math::to_real(x) - camera.cx) / camera.fx,
                                                         (math::to_real(y) - camera.cy) / camera.fy, 1});
        const ProjectedEllipsoid* hit = nullptr;
        float nearest = INFINITY;
        for (const ProjectedEllipsoid& target : in_row) {
          if (std::abs(target.pixel.x - math::to_real(x)) > target.reach) continue;
          if (const float depth = target.depth_along(ray); depth < nearest) {
            nearest = depth;
            hit = &target;
          }
        }
        silhouette(x, y) = hit != nullptr ? 255 : 0;
        if (colour.data == nullptr) continue;
        colour(x, y) =
            hit == nullptr
                ? backdrop(origin, ray)
                : shaded(hit->colour, 0.75F + 0.35F * dot(hit->normal_at(ray, nearest), {0.4F, 0.3F, 0.85F}));
      }
    }
  });
}

}  // namespace marey::demo
