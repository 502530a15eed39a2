#pragma once

#include <map>
#include <opencv2/core.hpp>

#include "marey/views.hpp"

namespace marey::calibration {

using BoardCorners = std::vector<cv::Point2f>;

/// What one camera saw, by frame.
using BoardDetections = std::map<std::int64_t, BoardCorners>;

struct Board {
  Size corners;  ///< Where four squares meet.
  double square;

  /// Row by row, in its own plane.
  [[nodiscard]] std::vector<cv::Point3f> points() const;

  /// Empty unless the whole board is in sight. Which corner comes first is arbitrary.
  [[nodiscard]] BoardCorners find_in(const cv::Mat& grey) const;

  /// The same corners as they would be numbered with the board turned each way that looks alike.
  [[nodiscard]] std::vector<BoardCorners> numberings(const BoardCorners& found) const;
};

}  // namespace marey::calibration
