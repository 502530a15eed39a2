#include "engine/multiview/coarse_hull.hpp"

#include <opencv2/core.hpp>

#include "engine/geometry/rig.hpp"
#include "engine/ops/occupancy.hpp"

namespace marey::multiview {
namespace {

constexpr float max_ray_error = 1.2F;
constexpr int grid_side = 64;

/// The ray through a blob's centroid.
struct BlobRay {
  Vec3 origin;
  Vec3 direction;
  float spread;  ///< The blob's radius, as an angle.

  [[nodiscard]] float size_at(Vec3 point) const { return spread * dot(point - origin, direction); }

  /// Its distance from a point over the blob's size there, plus a penalty if that size differs from `size`.
  [[nodiscard]] float error(Vec3 point, float size) const {
    if (!(size_at(point) > 0 && size > 0)) return max_ray_error;
    const float too_different = std::max(std::abs(std::log(size_at(point) / size)) - 0.3F, 0.0F);
    return length(cross(point - origin, direction)) / size_at(point) + too_different;
  }

  /// Midway between the two lines, where they pass closest.
  [[nodiscard]] Vec3 triangulate(const BlobRay& other) const {
    const float cosine = dot(direction, other.direction);
    const auto nearest_on = [cosine](const BlobRay& line, const BlobRay& to) {
      const Vec3 apart = to.origin - line.origin;
      const float along = dot(apart, line.direction) - cosine * dot(apart, to.direction);
      return line.origin + along / std::max(1 - cosine * cosine, 1e-4F) * line.direction;
    };
    return 0.5F * (nearest_on(*this, other) + nearest_on(other, *this));
  }
};

using BlobRays = std::vector<std::vector<BlobRay>>;

/// Each view's best ray for a subject of this size at this point, and the sum of their errors. Of two
/// people whom all views see, the larger blobs win.
std::pair<SubjectLocation, float> match_blobs(Vec3 point, float size, const BlobRays& views) {
  SubjectLocation location{point, 0, {}};
  float errors = 0;
  for (const auto& rays : views) {
    int best = -1;
    float lowest = max_ray_error;
    for (int i = 0; i < std::ssize(rays); ++i) {
      if (const float error = rays[i].error(point, size) + (i > 0 ? 0.2F : 0); error < lowest) {
        lowest = error;
        best = i;
      }
    }
    location.blobs.push_back(best);
    if (best >= 0) location.radius = std::max(location.radius, rays[best].size_at(point));
    errors += lowest;
  }
  return {location, errors};
}

/// Clears and returns the 26-connected component of a voxel.
std::vector<int> take_component(std::vector<std::uint8_t>& grid, int seed) {
  std::vector component{seed};
  grid[seed] = 0;
  for (std::size_t i = 0; i < component.size(); ++i) {
    for (int step = 0; step < 27; ++step) {
      const int next =
          component[i] + step % 3 - 1 + grid_side * (step / 3 % 3 - 1 + grid_side * (step / 9 - 1));
      if (next >= 0 && next < std::ssize(grid) && grid[next] > 127) {
        grid[next] = 0;
        component.push_back(next);
      }
    }
  }
  return component;
}

/// The occupied voxels, without the small components that noise makes.
std::vector<int> large_components(std::vector<std::uint8_t> grid) {
  std::vector<std::vector<int>> all;
  std::size_t largest = 0;
  for (int i = 0; i < std::ssize(grid); ++i) {
    if (grid[i] > 127) largest = std::max(largest, all.emplace_back(take_component(grid, i)).size());
  }
  std::vector<int> kept;
  for (const auto& component : all) {
    if (25 * component.size() > largest) kept.insert(kept.end(), component.begin(), component.end());
  }
  return kept;
}

}  // namespace

std::optional<SubjectLocation> locate_subject(const std::vector<Blobs>& views,
                                              const std::vector<Camera>& cameras) {
  BlobRays rays(views.size());
  for (std::size_t view = 0; view < views.size(); ++view) {
    const Camera& camera = cameras[view];
    for (const Blob& blob : views[view])
      rays[view].push_back(
          {position_of(camera), ray_through(camera, {blob.x, blob.y}), blob.radius / camera.fx});
  }

  // Triangulate every pair of blobs, and keep the point that all views agree on best.
  std::optional<SubjectLocation> best;
  float lowest = 1e30F;
  for (std::size_t pair = 0; pair < rays.size() * rays.size(); ++pair) {
    const std::size_t first = pair / rays.size(), second = pair % rays.size();
    if (first >= second) continue;
    for (const BlobRay& a : rays[first]) {
      for (const BlobRay& b : rays[second]) {
        const Vec3 point = a.triangulate(b);
        const auto [location, errors] =
            match_blobs(point, 0.5F * (a.size_at(point) + b.size_at(point)), rays);
        if (errors < lowest && location.blobs[first] >= 0 && location.blobs[second] >= 0) {
          lowest = errors;
          best = location;
        }
      }
    }
  }
  for (std::size_t view = 0; best && view < views.size(); ++view) {
    const auto is_out = [&](Vec2 corner) { return is_on_border(cameras[view], corner); };
    if (best->blobs[view] >= 0 && std::ranges::any_of(views[view][best->blobs[view]].hull, is_out))
      best->is_cut_off = true;
  }
  return best;
}

std::optional<CoarseHull> carve_coarse_hull(const GreySet::ConstView& silhouettes,
                                            const std::vector<Camera>& cameras,
                                            const SubjectLocation& location, FusionRule rule) {
  std::vector<Camera> agreeing;
  for (std::size_t view = 0; view < cameras.size(); ++view) {
    if (location.blobs[view] >= 0) agreeing.push_back(cameras[view]);
  }

  // Space outside some views fills with phantom volume, so count it as empty unless the subject is cut off.
  if (!location.is_cut_off) rule.outside_is_empty = 1;

  // A standing person reaches about two root mean square radii from their middle.
  CoarseHull hull{{}, 6 * location.radius / grid_side, 4.4F * location.radius};
  const Vec3 first = location.centre - 0.5F * (grid_side - 1) * hull.spacing * Vec3{1, 1, 1};
  const GridPlace place{{first.x, first.y, first.z}, hull.spacing};
  std::vector<std::uint8_t> grid(std::size_t{grid_side} * grid_side * grid_side);
  detail::Scratch scratch;
  const ops::FuseOccupancy occupancy{{grid_side, grid_side, grid_side}, rule};
  HostContext host(
      scratch, {0, occupancy.plan(silhouettes.shape, static_cast<int>(agreeing.size()), {}).split.pieces});
  occupancy.on_host(host, silhouettes, agreeing, place, grid);
  for (const int i : large_components(grid)) {
    const auto along = [i](int stride) { return static_cast<float>(i / stride % grid_side); };
    hull.points.push_back(first +
                          hull.spacing * Vec3{along(1), along(grid_side), along(grid_side * grid_side)});
  }
  return hull.points.size() >= 30 ? std::optional(hull) : std::nullopt;
}

std::optional<CoarseHull> flat_hull_in_one_view(ImageView<const std::uint8_t> silhouette,
                                                const Camera& camera, const Blob& blob, Vec3 up,
                                                float stature) {
  const Vec3 middle = ray_through(camera, {blob.x, blob.y});
  const Vec3 ahead = normalised(middle - dot(middle, up) * up);
  cv::Rect2f box{blob.x, blob.y, 1, 1};
  for (const auto& [x, y] : blob.hull) box |= {x, y, 1, 1};
  const cv::Rect pixels = cv::Rect(box) & cv::Rect{0, 0, camera.width, camera.height};

  // First on the plane at distance 1 from the camera.
  const int step = std::max(1, cvFloor(blob.radius / 20));
  CoarseHull hull{{}, static_cast<float>(step) / camera.fx};
  for (int y = pixels.y; y < pixels.br().y; y += step) {
    for (int x = pixels.x; x < pixels.br().x; x += step) {
      if (silhouette(x, y) < 128) continue;
      const Vec3 ray = ray_through(camera, {static_cast<float>(x), static_cast<float>(y)});
      if (dot(ray, ahead) > 0.1F) hull.points.push_back(1 / dot(ray, ahead) * ray);
    }
  }
  if (hull.points.size() < 30) return std::nullopt;
  const float distance = stature / hull.extent_along(up).stature;
  hull.spacing *= distance;
  for (Vec3& point : hull.points) point = position_of(camera) + distance * point;
  return hull;
}

Vec3 CoarseHull::centre() const {
  Vec3 sum{};
  for (const Vec3& point : points) sum += point;
  return 1 / static_cast<float>(points.size()) * sum;
}

std::array<Vec3, 3> CoarseHull::axes() const {
  const cv::_InputArray rows(&points.front().x, static_cast<int>(3 * points.size()));
  const cv::PCA pca(rows.getMat().reshape(1, static_cast<int>(points.size())), cv::noArray(),
                    cv::PCA::DATA_AS_ROW);
  std::array<Vec3, 3> axes{};
  for (int i = 0; i < 9; ++i) axes.at(i / 3)[i % 3] = pca.eigenvectors.at<float>(i);
  return axes;
}

CoarseHull::Extent CoarseHull::extent_along(Vec3 up) const {
  std::vector<float> heights;
  heights.reserve(points.size());
  for (const Vec3& point : points) heights.push_back(dot(point, up));
  std::ranges::sort(heights);
  // Raised hands hold little volume. The top 3% of a body lies above the middle of the head.
  const float floor = heights.front() - spacing / 2;
  return {floor, (heights[heights.size() * 97 / 100] - floor) / 0.94F};
}

}  // namespace marey::multiview
