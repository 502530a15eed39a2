#include "engine/studio/sighting.hpp"

#include <opencv2/core.hpp>

#include "engine/geometry/rig.hpp"
#include "engine/ops/occupancy.hpp"

namespace marey {
namespace {

constexpr float max_miss = 1.2F;
constexpr int grid_side = 64;

/// The line of sight to the middle of a blob.
struct SightLine {
  Vec3 origin;
  Vec3 direction;
  float spread;  ///< The blob's radius, as an angle.

  [[nodiscard]] float size_at(Vec3 point) const { return spread * dot(point - origin, direction); }

  /// How far it passes from a point, in units of its size there, and how far that size is from `size`.
  [[nodiscard]] float miss(Vec3 point, float size) const {
    if (!(size_at(point) > 0 && size > 0)) return max_miss;
    const float too_different = std::max(std::abs(std::log(size_at(point) / size)) - 0.3F, 0.0F);
    return length(cross(point - origin, direction)) / size_at(point) + too_different;
  }

  /// Midway between the two lines, where they pass closest.
  [[nodiscard]] Vec3 meeting(const SightLine& other) const {
    const float cosine = dot(direction, other.direction);
    const auto nearest_on = [cosine](const SightLine& line, const SightLine& to) {
      const Vec3 apart = to.origin - line.origin;
      const float along = dot(apart, line.direction) - cosine * dot(apart, to.direction);
      return line.origin + along / std::max(1 - cosine * cosine, 1e-4F) * line.direction;
    };
    return 0.5F * (nearest_on(*this, other) + nearest_on(other, *this));
  }
};

using SightLines = std::vector<std::vector<SightLine>>;

/// Each view's best line for a subject of this size at this point, and how much they all miss by. Of two
/// people whom all views see, the larger blobs win.
std::pair<Whereabouts, float> gathered_at(Vec3 point, float size, const SightLines& views) {
  Whereabouts where{point, 0, {}};
  float misses = 0;
  for (const auto& lines : views) {
    int best = -1;
    float least = max_miss;
    for (int i = 0; i < std::ssize(lines); ++i) {
      if (const float miss = lines[i].miss(point, size) + (i > 0 ? 0.2F : 0); miss < least)
        least = miss, best = i;
    }
    where.blobs.push_back(best);
    if (best >= 0) where.radius = std::max(where.radius, lines[best].size_at(point));
    misses += least;
  }
  return {where, misses};
}

/// Empties the voxels that hang together with this one, at a corner at least, and lists them.
std::vector<int> take_piece(std::vector<std::uint8_t>& grid, int seed) {
  std::vector piece{seed};
  grid[seed] = 0;
  for (std::size_t i = 0; i < piece.size(); ++i) {
    for (int step = 0; step < 27; ++step) {
      const int next = piece[i] + step % 3 - 1 + grid_side * (step / 3 % 3 - 1 + grid_side * (step / 9 - 1));
      if (next >= 0 && next < std::ssize(grid) && grid[next] > 127) grid[next] = 0, piece.push_back(next);
    }
  }
  return piece;
}

/// The occupied voxels, less the specks where the views' noise meets.
std::vector<int> large_pieces(std::vector<std::uint8_t> grid) {
  std::vector<std::vector<int>> all;
  std::size_t largest = 0;
  for (int i = 0; i < std::ssize(grid); ++i) {
    if (grid[i] > 127) largest = std::max(largest, all.emplace_back(take_piece(grid, i)).size());
  }
  std::vector<int> kept;
  for (const auto& piece : all) {
    if (25 * piece.size() > largest) kept.insert(kept.end(), piece.begin(), piece.end());
  }
  return kept;
}

}  // namespace

std::optional<Whereabouts> locate(const std::vector<Blobs>& views, const std::vector<Camera>& cameras) {
  SightLines lines(views.size());
  for (std::size_t view = 0; view < views.size(); ++view) {
    const Camera& camera = cameras[view];
    for (const Blob& blob : views[view])
      lines[view].push_back(
          {position_of(camera), ray_through(camera, {blob.x, blob.y}), blob.radius / camera.fx});
  }

  std::optional<Whereabouts> best;
  float least = 1e30F;
  for (std::size_t pair = 0; pair < lines.size() * lines.size(); ++pair) {
    const std::size_t first = pair / lines.size(), second = pair % lines.size();
    if (first >= second) continue;
    for (const SightLine& a : lines[first]) {
      for (const SightLine& b : lines[second]) {
        const Vec3 point = a.meeting(b);
        const auto [where, misses] = gathered_at(point, 0.5F * (a.size_at(point) + b.size_at(point)), lines);
        if (misses < least && where.blobs[first] >= 0 && where.blobs[second] >= 0)
          least = misses, best = where;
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

std::optional<Sighting> sight_subject(const GreySet::ConstView& silhouettes,
                                      const std::vector<Camera>& cameras, const Whereabouts& where,
                                      FusionRule rule) {
  std::vector<Camera> agreeing;
  for (std::size_t view = 0; view < cameras.size(); ++view) {
    if (where.blobs[view] >= 0) agreeing.push_back(cameras[view]);
  }

  // Space that some views miss fills with ghosts. Nobody is there unless they reach out of a view.
  if (!where.is_cut_off) rule.outside_is_empty = 1;

  // A standing person reaches about two root mean square radii from their middle.
  Sighting sighting{{}, 6 * where.radius / grid_side, 4.4F * where.radius};
  const Vec3 first = where.centre - 0.5F * (grid_side - 1) * sighting.spacing * Vec3{1, 1, 1};
  const GridPlace place{{first.x, first.y, first.z}, sighting.spacing};
  std::vector<std::uint8_t> grid(std::size_t{grid_side} * grid_side * grid_side);
  detail::Scratch scratch;
  const FuseOccupancy occupancy{{grid_side, grid_side, grid_side}, rule};
  HostContext host(
      scratch, {0, occupancy.plan(silhouettes.shape, static_cast<int>(agreeing.size()), {}).split.pieces});
  occupancy.on_host(host, silhouettes, agreeing, place, grid);
  for (const int i : large_pieces(grid)) {
    const auto along = [i](int stride) { return static_cast<float>(i / stride % grid_side); };
    sighting.points.push_back(first + sighting.spacing *
                                          Vec3{along(1), along(grid_side), along(grid_side * grid_side)});
  }
  return sighting.points.size() >= 30 ? std::optional(sighting) : std::nullopt;
}

std::optional<Sighting> sight_in_one_view(ImageView<const std::uint8_t> silhouette, const Camera& camera,
                                          const Blob& blob, Vec3 up, float stature) {
  const Vec3 middle = ray_through(camera, {blob.x, blob.y});
  const Vec3 ahead = normalised(middle - dot(middle, up) * up);
  cv::Rect2f box{blob.x, blob.y, 1, 1};
  for (const auto& [x, y] : blob.hull) box |= {x, y, 1, 1};
  const cv::Rect pixels = cv::Rect(box) & cv::Rect{0, 0, camera.width, camera.height};

  // First on the plane at distance 1 from the camera.
  const int step = std::max(1, cvFloor(blob.radius / 20));
  Sighting sighting{{}, static_cast<float>(step) / camera.fx};
  for (int y = pixels.y; y < pixels.br().y; y += step) {
    for (int x = pixels.x; x < pixels.br().x; x += step) {
      if (silhouette(x, y) < 128) continue;
      const Vec3 ray = ray_through(camera, {static_cast<float>(x), static_cast<float>(y)});
      if (dot(ray, ahead) > 0.1F) sighting.points.push_back(1 / dot(ray, ahead) * ray);
    }
  }
  if (sighting.points.size() < 30) return std::nullopt;
  const float distance = stature / sighting.extent_along(up).stature;
  sighting.spacing *= distance;
  for (Vec3& point : sighting.points) point = position_of(camera) + distance * point;
  return sighting;
}

Vec3 Sighting::centre() const {
  Vec3 sum{};
  for (const Vec3& point : points) sum += point;
  return 1 / static_cast<float>(points.size()) * sum;
}

std::array<Vec3, 3> Sighting::axes() const {
  const cv::_InputArray rows(&points.front().x, static_cast<int>(3 * points.size()));
  const cv::PCA pca(rows.getMat().reshape(1, static_cast<int>(points.size())), cv::noArray(),
                    cv::PCA::DATA_AS_ROW);
  std::array<Vec3, 3> axes{};
  for (int i = 0; i < 9; ++i) axes.at(i / 3)[i % 3] = pca.eigenvectors.at<float>(i);
  return axes;
}

Sighting::Extent Sighting::extent_along(Vec3 up) const {
  std::vector<float> heights;
  heights.reserve(points.size());
  for (const Vec3& point : points) heights.push_back(dot(point, up));
  std::ranges::sort(heights);
  // Raised hands hold little volume. The top 3% of a body lies above the middle of the head.
  const float floor = heights.front() - spacing / 2;
  return {floor, (heights[heights.size() * 97 / 100] - floor) / 0.94F};
}

}  // namespace marey
