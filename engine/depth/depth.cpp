#include "engine/depth/depth.hpp"

#include <fmt/format.h>

#include <numeric>

#include "cl_kernels/math/sweep.h"
#include "engine/geometry/median.hpp"
#include "engine/geometry/rig.hpp"

namespace marey::depth {

SweepPlan plan_sweep(GreyImage::ConstView reference, const std::vector<Camera>& cameras,
                     const std::vector<SharedFeatures>& overlaps, const DepthOptions& options) {
  std::vector<int> others(cameras.size() - 1);
  std::iota(others.begin(), others.end(), 1);
  std::ranges::stable_sort(others, std::greater{}, [&](int view) { return overlaps[view].score; });
  const float best_score = overlaps[others.front()].score;
  std::erase_if(others, [&](int view) { return overlaps[view].score < 0.1F * best_score; });
  others.resize(std::min<std::size_t>(others.size(), options.neighbours));

  std::vector<float> found;
  for (const int view : others)
    found.insert(found.end(), overlaps[view].inverse_depths.begin(), overlaps[view].inverse_depths.end());
  if (found.empty() && (options.near == 0 || options.far == 0)) {
    throw Error(
        "no other view has anything in common with it where the rig says it should; check that the rig is "
        "theirs and in their order, or give --near and --far for a scene with little texture");
  }
  const auto parallax_between = [&](float farthest, float nearest) {
    float max_px = 0;
    for (const int view : others)
      max_px = std::max(max_px, parallax_px(cameras[0], cameras[view], farthest, nearest));
    return max_px;
  };

  // Features reach neither the scene's very front nor its back, and may all lie on one wall.
  float farthest = found.empty() ? 0 : quantile(found, 0.01),
        nearest = found.empty() ? 0 : quantile(found, 0.99);
  const float margin = std::max(0.25F * (nearest - farthest), 0.05F * nearest);
  if (!found.empty() &&
      (options.near * (farthest - margin) > 1 || (options.far > 0 && options.far * (nearest + margin) < 1))) {
    throw Error(
        fmt::format("its features lie at depths from {:.4g} to {:.4g}, in the rig's unit, which --near and "
                    "--far leave out",
                    1 / nearest, 1 / farthest));
  }
  nearest = options.near > 0 ? static_cast<float>(1 / options.near) : nearest + margin;
  farthest =
      options.far > 0 ? static_cast<float>(1 / options.far) : std::max(farthest - margin, nearest / 200);
  if (parallax_between(0, nearest) < 3)
    throw Error("the other views see it from the same place, which tells no depth");
  if (nearest <= farthest)
    throw Error(
        fmt::format("no depth lies between near at {:.4g} and far at {:.4g}", 1 / nearest, 1 / farthest));

  std::vector<float> greys;
  for (int y = 0; y < reference.size.height; y += 8)
    greys.insert(greys.end(), reference.row(y), reference.row(y) + reference.size.width);
  others.insert(others.begin(), 0);
  const int planes = static_cast<int>(std::clamp(parallax_between(farthest, nearest), 32.0F, 512.0F));
  return {others,
          1 / nearest,
          1 / farthest,
          options.planes > 0 ? std::max(options.planes, 3) : pieces(planes, 16) * 16,
          quantile(greys, 0.99),
          !found.empty()};
}

DepthValues add_depth(Graph& graph, const Value<GreySet>& views, const std::vector<Camera>& cameras,
                      const SweepPlan& plan, const DepthOptions& options) {
  std::vector<Camera> chosen;
  for (const int view : plan.views)
    chosen.emplace_back(cameras[view]).pixel_offset = static_cast<int>(views.shape.offset_of(view));
  const int count = static_cast<int>(chosen.size());
  const Sweep sweep{1 / plan.far, (1 / plan.near - 1 / plan.far) / static_cast<float>(plan.planes - 1),
                    count};
  const ops::VolumeSearch search{
      plan.planes,
      {ops::path_count(options.aggregation), options.step_penalty, options.jump_penalty},
      options.memory_mb};
  // The larger an image, the less texture a pixel has.
  const std::int64_t pixels = views.shape.size_of(0).area();
  const int radius = options.window > 0   ? std::max(options.window / 2, 1)
                     : pixels < 500'000   ? 1
                     : pixels < 3'000'000 ? 2
                                          : 3;
  const auto picks = graph.add(ops::SweepPlanes{sweep, radius, search}, views,
                               graph.constant<Array<Camera>>("cameras", count, chosen));
  const DepthRule rule{sweep, static_cast<int>(std::lround(255 * options.min_confidence)),
                       static_cast<int>(options.shadow * plan.white) + 1};
  const auto [depth, confidence] = graph.add(ops::DepthOfPicks{rule}, picks, views);
  return {depth, confidence};
}

Vec3 point_at_depth(const Camera& camera, int x, int y, float depth) {
  const Vec3 ray = math::ray_of(&camera, math::to_real(x), math::to_real(y));
  return position_of(camera) + depth * math::world_direction(&camera, ray);
}

std::string depth_as_ply(const Camera& camera, ImageView<const float> depth, ImageView<const Bgr> colour) {
  std::string points;
  int count = 0;
  for (int y = 0; y < depth.size.height; ++y) {
    for (int x = 0; x < depth.size.width; ++x) {
      if (depth(x, y) == 0) continue;
      const Vec3 point = point_at_depth(camera, x, y, depth(x, y));
      points.append(reinterpret_cast<const char*>(&point), sizeof point);
      for (const std::uint8_t part : {colour(x, y).red, colour(x, y).green, colour(x, y).blue})
        points += static_cast<char>(part);
      ++count;
    }
  }
  return fmt::format(
             "ply\nformat binary_little_endian 1.0\nelement vertex {}\n"
             "property float x\nproperty float y\nproperty float z\n"
             "property uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n",
             count) +
         points;
}

Mesh depth_as_mesh(const Camera& camera, ImageView<const float> depth) {
  const int step = 1 + static_cast<int>(std::sqrt(static_cast<double>(depth.size.area()) / 200'000));
  const float steepest = 8 * static_cast<float>(step) / camera.fx;
  const int columns = pieces(depth.size.width, step);
  Mesh mesh;
  std::vector<float> depths;
  std::vector<int> above(columns, -1), row(columns);
  const auto join = [&](std::array<int, 3> corners) {
    if (std::ranges::min(corners) < 0) return;
    const auto [least, max_px] = std::minmax({depths[corners[0]], depths[corners[1]], depths[corners[2]]});
    if (max_px - least < steepest * least) mesh.triangles.push_back(corners);
  };
  for (int y = 0; y < depth.size.height; y += step) {
    for (int i = 0; i < columns; ++i) {
      const float own = depth(i * step, y);
      row[i] = own > 0 ? static_cast<int>(depths.size()) : -1;
      if (own > 0) {
        depths.push_back(own);
        mesh.vertices.push_back(point_at_depth(camera, i * step, y, own));
      }
      if (i == 0) continue;
      join({above[i - 1], row[i - 1], above[i]});
      join({above[i], row[i - 1], row[i]});
    }
    above.swap(row);
  }
  return mesh;
}

}  // namespace marey::depth
