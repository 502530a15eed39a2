// Looking at what a window shows.
#pragma once

#include <opencv2/core.hpp>

#include "marey/views.hpp"
#include "tests/viewer/desktop.hpp"

namespace marey::test {

inline const cv::Scalar inlier_green{90, 230, 90}, outlier_orange{30, 150, 255}, model_teal{192, 208, 63};

/// Once the window has come to rest.
inline cv::Mat pixels_of(ViewerWindow& window, const std::string& control) {
  window.settled();
  const cv::Mat screen = window.desktop().pixels();
  return screen(cv::Rect(window.place_of(control)) & cv::Rect({}, screen.size()));
}

inline int count_near(const cv::Mat& picture, const cv::Scalar& colour, double tolerance = 24) {
  cv::Mat is_near;
  cv::inRange(picture, colour - cv::Scalar::all(tolerance), colour + cv::Scalar::all(tolerance), is_near);
  return cv::countNonZero(is_near);
}

/// The part of a whole picture on the screen that shows this part of an image of that size.
inline cv::Mat part_of(const cv::Mat& picture, cv::Rect part, Size size) {
  const double scale = 1.0 * picture.cols / size.width;
  return picture(cv::Rect(part.tl() * scale, part.br() * scale));
}

/// How much redder than green, which grey footage is not.
inline double redness(const cv::Mat& picture) { return cv::mean(picture)[2] - cv::mean(picture)[1]; }

inline double mean_difference(const cv::Mat& a, const cv::Mat& b) {
  return cv::norm(a, b, cv::NORM_L1) / static_cast<double>(a.total()) / 3;
}

}  // namespace marey::test
