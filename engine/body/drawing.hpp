// A tracked body as pictures: its silhouette, and its lines on a view.
#pragma once

#include <opencv2/core/mat.hpp>
#include <span>

#include "engine/body/body.hpp"
#include "marey/views.hpp"

namespace marey::body {

/// A convex polygon.
std::vector<cv::Point2f> outline_of(BodyKind kind, const DrawnPart& part);

/// Pixels of the drawn body and of a silhouette, to be added up over views and frames.
struct Overlap {
  std::int64_t both = 0;
  std::int64_t either = 0;
  std::int64_t body = 0;

  void add(BodyKind kind, std::span<const DrawnPart> parts, ImageView<const std::uint8_t> silhouette);
  [[nodiscard]] double intersection_over_union() const {
    return static_cast<double>(both) / static_cast<double>(std::max<std::int64_t>(either, 1));
  }
  [[nodiscard]] double share_on_silhouette() const {
    return static_cast<double>(both) / static_cast<double>(std::max<std::int64_t>(body, 1));
  }
};

/// The body's outline and its skeleton, orange on its left and blue on its right. `scale` is the picture's
/// over the camera's.
void draw_body(cv::Mat picture, float scale, BodyKind kind, std::span<const DrawnPart> parts,
               const Camera& camera, const Joints& joints);

}  // namespace marey::body
