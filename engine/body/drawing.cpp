#include "engine/body/drawing.hpp"

#include <fmt/core.h>

#include <numbers>
#include <opencv2/imgproc.hpp>

#include "cl_kernels/math/kinematics.h"
#include "engine/geometry/vectors.hpp"
#include "engine/io/opencv_views.hpp"

namespace marey {
namespace {

using Polygon = std::vector<cv::Point2f>;

Polygon outline_of(BodyKind kind, const DrawnPart& part) {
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
  Polygon hull;
  cv::convexHull(points, hull);
  return hull;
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

cv::Mat silhouette_of(BodyKind kind, std::span<const DrawnPart> parts, cv::Size size, float scale) {
  cv::Mat mask = cv::Mat::zeros(size, CV_8U);
  for (const DrawnPart& part : parts) {
    if (part.radius[0] > 0) fill_convex(mask, outline_of(kind, part), scale);
  }
  return mask;
}

void draw_skeleton(cv::Mat& tile, const Camera& camera, const Joints& joints, float scale) {
  constexpr int fraction_bits = 4;
  const auto bone = [&](int from, int to, const cv::Scalar& colour) {
    std::array<cv::Point, 2> ends;
    for (const int end : {0, 1}) {
      const math::Pixel p =
          pixel_of(&camera, camera_point(&camera, math::vec3(joints.at(end == 0 ? from : to))));
      if (p.valid == 0) return;
      ends.at(end) = cv::Point2f{p.x, p.y} * scale * (1 << fraction_bits);
    }
    cv::line(tile, ends[0], ends[1], colour, 2, cv::LINE_AA, fraction_bits);
  };
  const cv::Scalar trunk{90, 230, 255};
  bone(pelvis_joint, neck_joint, trunk);
  bone(neck_joint, head_top_joint, trunk);
  for (const int limb : {left_arm, right_arm, left_leg, right_leg}) {
    const cv::Scalar colour =
        limb == left_arm || limb == left_leg ? cv::Scalar{30, 130, 255} : cv::Scalar{255, 150, 40};
    bone(limb < left_leg ? neck_joint : pelvis_joint, limb, colour);
    bone(limb, limb + 1, colour);
    bone(limb + 1, limb + 2, colour);
  }
}

}  // namespace

void Overlap::add(BodyKind kind, std::span<const DrawnPart> parts, ImageView<const std::uint8_t> silhouette) {
  const cv::Mat subject = as_mat(silhouette) > 127;
  const cv::Mat body = silhouette_of(kind, parts, subject.size(), 1);
  both += cv::countNonZero(body & subject);
  either += cv::countNonZero(body | subject);
}

BodyOverlay::BodyOverlay(std::vector<Camera> cameras, BodyKind kind)
    : cameras_(std::move(cameras)), kind_(kind) {
  const int count = static_cast<int>(cameras_.size());
  const Size first{cameras_.front().width, cameras_.front().height};
  const int rows = std::max(1, cvFloor(std::sqrt(0.6 * count * first.width / first.height) + 0.4));
  columns_ = pieces(count, rows);
  const int width = std::min(first.width, 2560 / columns_);
  tile_ = {width, std::max(2, width * first.height / first.width)};
  size_ = {columns_ * tile_.width, pieces(count, columns_) * tile_.height};
  pixels_.resize(size_.area() + block_slack);
}

ImageView<const Bgr> BodyOverlay::draw(const ImageSet<Bgr>::ConstView& views,
                                       std::span<const DrawnPart> parts, const JointsRow& row) {
  const ImageView<Bgr> picture{pixels_.data(), size_};
  cv::Mat canvas = as_mat(picture);
  const std::size_t per_view = parts.size() / cameras_.size();
  for (int view = 0; view < std::ssize(cameras_); ++view) {
    const cv::Mat image = as_mat(views[view]);
    const double scale = std::min(1.0 * tile_.width / image.cols, 1.0 * tile_.height / image.rows);
    cv::Mat tile = canvas({{view % columns_ * tile_.width, view / columns_ * tile_.height},
                           cv::Size{std::max(1, cvFloor(scale * image.cols + 1e-6)),
                                    std::max(1, cvFloor(scale * image.rows + 1e-6))}});
    cv::resize(image, tile, tile.size(), 0, 0, cv::INTER_AREA);
    tile *= 0.75;  // So that the lines stand out on a white silhouette too.
    if (!row.joints) continue;

    std::vector<std::vector<cv::Point>> contours;
    cv::findContours(silhouette_of(kind_, parts.subspan(view * per_view, per_view), tile.size(),
                                   static_cast<float>(scale)),
                     contours, cv::RETR_LIST, cv::CHAIN_APPROX_SIMPLE);
    cv::drawContours(tile, contours, -1, {70, 255, 70}, 1, cv::LINE_AA);
    draw_skeleton(tile, cameras_[view], *row.joints, static_cast<float>(scale));
  }
  cv::putText(canvas, fmt::format("frame {}  confidence {:.2f}", row.frame, row.confidence), {10, 24},
              cv::FONT_HERSHEY_SIMPLEX, 0.6, {255, 255, 255}, 1, cv::LINE_AA);
  return picture;
}

}  // namespace marey
