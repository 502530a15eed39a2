#include "engine/body/sighting.hpp"

#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include "engine/geometry/vectors.hpp"
#include "engine/io/opencv_views.hpp"

namespace marey {
namespace {

using math::Vec3;
using math::vec3;

/// The line of sight to the middle of a view's foreground.
struct SightLine {
  int view;
  Vec3 origin;
  Vec3 direction;
  float spread;  ///< The foreground's root mean square radius, as an angle.

  [[nodiscard]] float size_at(Vec3 point) const { return spread * dot3(point - origin, direction); }

  /// How far the line passes from a point, in units of the foreground's size there.
  [[nodiscard]] float miss(Vec3 point) const {
    return size_at(point) > 0 ? length(cross3(point - origin, direction)) / size_at(point) : 1e9F;
  }
};

constexpr float most_miss = 1.2F;

/// A speck in a far corner would pull on the moments far more than its size deserves.
cv::Moments moments_without_specks(ImageView<const std::uint8_t> silhouette) {
  cv::Mat_<std::uint8_t> mask = as_mat(silhouette) > 127;
  cv::Mat_<int> labels;
  cv::Mat_<int> stats;
  cv::Mat centres;
  if (cv::connectedComponentsWithStats(mask, labels, stats, centres) < 2) return {};
  double largest = 0;
  cv::minMaxLoc(stats.col(cv::CC_STAT_AREA).rowRange(1, stats.rows), nullptr, &largest);
  for (int i = 0; i < static_cast<int>(mask.total()); ++i) {
    if (stats(labels(i), cv::CC_STAT_AREA) < largest / 5) mask(i) = 0;
  }
  return cv::moments(mask, true);
}

std::vector<SightLine> sight_lines(const GreySet::ConstView& silhouettes,
                                   const std::vector<Camera>& cameras) {
  std::vector<SightLine> lines;
  for (int view = 0; view < std::ssize(cameras); ++view) {
    const cv::Moments m = moments_without_specks(silhouettes[view]);
    const double share = m.m00 / static_cast<double>(silhouettes[view].size.area());
    if (share < 2e-4 || share > 0.9) continue;
    const Camera& camera = cameras[view];
    const Point3 ray =
        ray_through(camera, static_cast<float>(m.m10 / m.m00), static_cast<float>(m.m01 / m.m00));
    lines.push_back({view, math::camera_centre(&camera), vec3(ray),
                     static_cast<float>(std::sqrt((m.mu20 + m.mu02) / m.m00)) / camera.fx});
  }
  return lines;
}

/// Of the points where two lines pass closest, the one that all lines miss least.
Vec3 meeting_point(const std::vector<SightLine>& lines) {
  Vec3 best{};
  float least = 1e30F;
  for (auto a = lines.begin(); a != lines.end(); ++a) {
    for (auto b = lines.begin(); b != a; ++b) {
      const Vec3 apart = b->origin - a->origin;
      const float cosine = dot3(a->direction, b->direction);
      const auto nearest_on = [&](const SightLine& line, const SightLine& other, Vec3 to_other) {
        const float along = dot3(to_other, line.direction) - cosine * dot3(to_other, other.direction);
        return line.origin + along / std::max(1 - cosine * cosine, 1e-4F) * line.direction;
      };
      const Vec3 point = 0.5F * (nearest_on(*a, *b, apart) + nearest_on(*b, *a, -1 * apart));
      float misses = 0;
      for (const SightLine& line : lines) misses += std::min(line.miss(point), most_miss);
      if (misses < least) least = misses, best = point;
    }
  }
  return best;
}

/// A view says nothing about what lies outside it, but most views must see a point.
bool is_inside_hull(Vec3 point, const std::vector<SightLine>& lines, const GreySet::ConstView& silhouettes,
                    const std::vector<Camera>& cameras) {
  std::size_t seen = 0;
  for (const SightLine& line : lines) {
    const Camera& camera = cameras[line.view];
    const math::Pixel pixel = pixel_of(&camera, camera_point(&camera, point));
    if (is_in_image(&camera, pixel) == 0) continue;
    if (silhouettes[line.view](cvRound(pixel.x), cvRound(pixel.y)) < 128) return false;
    ++seen;
  }
  return seen >= 2 && 2 * seen > lines.size();
}

}  // namespace

Sighting sight_subject(const GreySet::ConstView& silhouettes, const std::vector<Camera>& cameras) {
  Sighting sighting;
  auto lines = sight_lines(silhouettes, cameras);
  sighting.views_with_foreground = static_cast<int>(lines.size());
  if (lines.size() < 2) return sighting;

  const Vec3 centre = meeting_point(lines);
  std::erase_if(lines, [&](const SightLine& line) {
    if (line.miss(centre) > most_miss) sighting.disagreeing.push_back(line.view);
    return line.miss(centre) > most_miss;
  });
  if (lines.size() < 2) return sighting;

  // A standing person reaches about two root mean square radii from their middle.
  constexpr int half = 32;
  for (const SightLine& line : lines)
    sighting.spacing = std::max(sighting.spacing, 3 * line.size_at(centre) / half);
  for (int i = 0; i < 8 * half * half * half; ++i) {
    const auto coordinate = [i](int place) { return static_cast<float>(i / place % (2 * half) - half); };
    const Vec3 point =
        centre + sighting.spacing * Vec3{coordinate(1), coordinate(2 * half), coordinate(4 * half * half)};
    if (is_inside_hull(point, lines, silhouettes, cameras)) sighting.points.push_back(point3(point));
  }
  if (sighting.points.size() < 30) sighting.points.clear();
  return sighting;
}

Point3 Sighting::centre() const {
  Vec3 sum{};
  for (const Point3& point : points) sum = sum + vec3(point);
  return point3(1 / static_cast<float>(points.size()) * sum);
}

Point3 Sighting::long_axis() const {
  const cv::_InputArray rows(points.front().data(), static_cast<int>(3 * points.size()));
  const cv::PCA axes(rows.getMat().reshape(1, static_cast<int>(points.size())), cv::noArray(),
                     cv::PCA::DATA_AS_ROW, 1);
  return {axes.eigenvectors.at<float>(0), axes.eigenvectors.at<float>(1), axes.eigenvectors.at<float>(2)};
}

Sighting::Extent Sighting::extent_along(Point3 up) const {
  std::vector<float> heights;
  heights.reserve(points.size());
  for (const Point3& point : points) heights.push_back(dot3(vec3(point), vec3(up)));
  std::ranges::sort(heights);
  // Raised hands hold little volume. The top 3% of a body lies above the middle of the head.
  const float floor = heights.front() - spacing / 2;
  return {floor, (heights[heights.size() * 97 / 100] - floor) / 0.94F};
}

Point3 infer_up(const std::vector<Camera>& cameras, const Sighting& sighting) {
  Vec3 image_up{};
  Vec3 towards_cameras{};
  for (const Camera& camera : cameras) {
    image_up = image_up + math::world_direction(&camera, {0, -1, 0});
    towards_cameras = towards_cameras + unit3(math::camera_centre(&camera) - vec3(sighting.centre()));
  }

  // Upright cameras agree with each other. Cameras on their sides do not, and mostly stand above the subject.
  Vec3 up = unit3(image_up);
  const Vec3 axis = vec3(sighting.long_axis());
  const bool cameras_agree = length(image_up) > 0.7F * static_cast<float>(cameras.size());
  if (!cameras_agree || std::abs(dot3(axis, up)) > 0.8F) {
    up = (dot3(axis, cameras_agree ? up : towards_cameras) < 0 ? -1.0F : 1.0F) * axis;
  }

  // Nearly all rigs have one of their axes vertical.
  for (const Vec3 candidate : {Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}}) {
    if (std::abs(dot3(up, candidate)) > 0.9F)
      return point3((dot3(up, candidate) < 0 ? -1.0F : 1.0F) * candidate);
  }
  return point3(up);
}

}  // namespace marey
