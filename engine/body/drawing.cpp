#include "engine/body/drawing.hpp"

#include <numbers>
#include <opencv2/imgproc.hpp>

#include "cl_kernels/math/skeleton.h"
#include "engine/body/outlines.hpp"
#include "engine/geometry/rig.hpp"

namespace marey::body {
namespace {

using Polygon = std::vector<cv::Point2f>;

Polygon corners_of(const DrawnPart& cuboid) {
  const auto ball = [&](int i) { return cv::Point2f{cuboid.x[i], cuboid.y[i]}; };
  Polygon corners;
  for (int corner = 0; corner < 8; ++corner) {
    const float side = (corner & 1) != 0 ? 1 : -1, front = (corner & 2) != 0 ? 1 : -1;
    corners.push_back(ball(corner / 4) + side * (ball(2) - ball(0)) + front * (ball(3) - ball(0)));
  }
  return corners;
}

Polygon rim_of(BodyKind kind, const DrawnPart& part) {
  constexpr int arc_points = 24;
  Polygon points;
  const float heading = std::atan2(part.y[1] - part.y[0], part.x[1] - part.x[0]);
  const cv::Point2f along{std::cos(heading), std::sin(heading)};
  for (const int end : {0, 1}) {
    const cv::Point2f centre{part.x[end], part.y[end]};
    if (kind == BodyKind::cones) {
      const cv::Point2f middle =
          centre + (end == 0 ? -CONE_OVERHANG : CONE_OVERHANG) * part.radius[end] * along;
      for (const float side : {-1.0F, 1.0F})
        points.push_back(middle + side * part.radius[end] * cv::Point2f{-along.y, along.x});
      continue;
    }
    for (int i = 0; i < 2 * arc_points; ++i) {
      const float angle = heading + std::numbers::pi_v<float> * static_cast<float>(i) / arc_points;
      points.push_back(centre + part.radius[end] * cv::Point2f{std::cos(angle), std::sin(angle)});
    }
  }
  return points;
}

/// Sets the pixels whose centres lie inside. OpenCV's own fill also sets all that the boundary touches.
void fill_convex(cv::Mat& mask, const Polygon& polygon, float scale) {
  std::vector<std::pair<float, float>> spans(mask.rows, {1e9F, -1e9F});
  const auto scaled = [&](cv::Point2f p) {
    return (p + cv::Point2f{0.5F, 0.5F}) * scale - cv::Point2f{0.5F, 0.5F};
  };
  const auto first_from = [](float at, int count) {
    return cvCeil(std::clamp(at, 0.0F, static_cast<float>(count)));
  };
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    const cv::Point2f a = scaled(polygon[i]);
    const cv::Point2f b = scaled(polygon[(i + 1) % polygon.size()]);
    for (int y = first_from(std::min(a.y, b.y), mask.rows); y < first_from(std::max(a.y, b.y), mask.rows);
         ++y) {
      const float x = a.x + (b.x - a.x) * (static_cast<float>(y) - a.y) / (b.y - a.y);
      spans[y] = {std::min(spans[y].first, x), std::max(spans[y].second, x)};
    }
  }
  for (int y = 0; y < mask.rows; ++y) {
    const int left = first_from(spans[y].first, mask.cols);
    std::fill_n(mask.ptr(y) + left, std::max(first_from(spans[y].second, mask.cols) - left, 0), 255);
  }
}

void draw_skeleton(cv::Mat& tile, const Camera& camera, const ExportedPoints& joints, float scale) {
  constexpr int fraction_bits = 4;
  const auto bone = [&](int from, int to, const cv::Scalar& colour) {
    std::array<cv::Point, 2> ends;
    for (const int end : {0, 1}) {
      const auto pixel = project(camera, joints.at(end == 0 ? from : to));
      if (!pixel) return;
      ends.at(end) = cv::Point2f{pixel->x, pixel->y} * scale * (1 << fraction_bits);
    }
    cv::line(tile, ends[0], ends[1], colour, 2, cv::LINE_AA, fraction_bits);
  };
  const std::array<cv::Scalar, 3> colours{{{90, 230, 255}, {30, 130, 255}, {255, 150, 40}}};
  for (const auto& [from, to, side] : bones) bone(from, to, colours.at(side));
  for (const int right : {0, 1}) {
    const int heel = static_cast<int>(joint_names.size()) + 2 * right;
    bone((right == 1 ? right_leg : left_leg) + 2, heel, colours.at(1 + right));
    bone(heel, heel + 1, colours.at(1 + right));
  }
}

}  // namespace

std::vector<DrawnPart> drawn_parts(const Body& body, const BodyState& state,
                                   std::span<const Camera> cameras) {
  const std::vector<math::Sphere> spheres = spheres_of(body.model, state);
  const int stride = math::particle_stride(1);
  std::vector<float> batch(4 * spheres.size() * stride);
  for (int ball = 0; ball < std::ssize(spheres); ++ball)
    store_sphere(batch.data(), stride, ball, spheres[ball]);
  std::vector<DrawnPart> parts;
  for (const Camera& camera : cameras) {
    for (int part = 0; part < body.model.part_count; ++part)
      parts.push_back(
          math::drawn_part(&camera, batch.data(), body.model.part_count, body.model.cuboids, part));
  }
  return parts;
}

Polygon outline_of(BodyKind kind, const DrawnPart& part) {
  Polygon hull;
  cv::convexHull(kind == BodyKind::cuboids ? corners_of(part) : rim_of(kind, part), hull);
  return hull;
}

cv::Mat silhouette_of(BodyKind kind, std::span<const DrawnPart> parts, cv::Size size, float scale) {
  cv::Mat mask = cv::Mat::zeros(size, CV_8U);
  for (const DrawnPart& part : parts) {
    if (part.radius[0] > 0) fill_convex(mask, outline_of(kind, part), scale);
  }
  return mask;
}

void draw_body(cv::Mat picture, float scale, BodyKind kind, std::span<const DrawnPart> parts,
               const Camera& camera, const ExportedPoints& points, const std::string& label) {
  std::vector<std::vector<cv::Point>> contours;
  cv::findContours(silhouette_of(kind, parts, picture.size(), scale), contours, cv::RETR_LIST,
                   cv::CHAIN_APPROX_SIMPLE);
  cv::drawContours(picture, contours, -1, {70, 255, 70}, 1, cv::LINE_AA);
  draw_skeleton(picture, camera, points, scale);
  if (const auto crown = project(camera, points[head_top_joint])) {
    cv::putText(picture, label, cv::Point2f{scale * crown->x - 6, scale * crown->y - 8},
                cv::FONT_HERSHEY_SIMPLEX, 0.6, {255, 255, 255}, 2, cv::LINE_AA);
  }
}

}  // namespace marey::body
