// OpenCV's ArUco detector, whose interface changed in 4.7.
#pragma once

#include <opencv2/core.hpp>

namespace marey::calibration {

struct ArucoMarker {
  int id;
  std::vector<cv::Point2f> corners;  ///< Clockwise, from its own top left.
};

/// OpenCV's numbers for its dictionaries. Those that are the beginning of a longer one are left out.
std::vector<int> aruco_dictionaries();

/// The black markers on white.
std::vector<ArucoMarker> find_aruco_markers(const cv::Mat& grey, int dictionary);

}  // namespace marey::calibration
