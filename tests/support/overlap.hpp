#pragma once

#include <opencv2/core.hpp>

#include "engine/body/drawing.hpp"
#include "engine/opencv_views.hpp"

namespace marey::body {

/// Pixels of the drawn body and of a silhouette, to be added up over views and frames.
struct Overlap {
  std::int64_t both = 0;
  std::int64_t either = 0;
  std::int64_t body = 0;

  void add(BodyKind kind, std::span<const DrawnPart> parts, ImageView<const std::uint8_t> silhouette) {
    const cv::Mat subject = as_mat(silhouette) > 127;
    const cv::Mat drawn = silhouette_of(kind, parts, subject.size(), 1);
    both += cv::countNonZero(drawn & subject);
    either += cv::countNonZero(drawn | subject);
    body += cv::countNonZero(drawn);
  }

  [[nodiscard]] double intersection_over_union() const {
    return static_cast<double>(both) / static_cast<double>(std::max<std::int64_t>(either, 1));
  }
  [[nodiscard]] double share_on_silhouette() const {
    return static_cast<double>(both) / static_cast<double>(std::max<std::int64_t>(body, 1));
  }
};

}  // namespace marey::body
