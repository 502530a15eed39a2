#include "engine/calibrate/board.hpp"

#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>

namespace marey::calibration {

std::vector<cv::Point3f> Board::points() const {
  std::vector<cv::Point3f> all;
  for (int row = 0; row < corners.height; ++row) {
    for (int column = 0; column < corners.width; ++column)
      all.push_back(cv::Point3d(column, row, 0) * square);
  }
  return all;
}

BoardCorners Board::find_in(const cv::Mat& grey) const {
  // OpenCV's older detector is quick and sure on large boards, but can search a large frame that has none for
  // minutes. The newer takes a steady time, and finds small ones.
  const double side = std::max(grey.cols, grey.rows);
  const cv::Size pattern(corners.width, corners.height);
  double scale = 1;
  const auto within = [&](int longest) {
    cv::Mat sized;
    scale = std::min(longest / side, 1.0);
    cv::resize(grey, sized, {}, scale, scale, cv::INTER_AREA);
    return sized;
  };
  constexpr int flags = cv::CALIB_CB_ADAPTIVE_THRESH | cv::CALIB_CB_NORMALIZE_IMAGE | cv::CALIB_CB_FAST_CHECK;
  BoardCorners found;
  if (std::min(grey.cols, grey.rows) < std::max(32.0, side / 20) ||
      (!cv::findChessboardCorners(within(640), pattern, found, flags) &&
       !cv::findChessboardCornersSB(within(2048), pattern, found)))
    return {};

  double spacing = grey.cols;
  for (int i = 0; i < std::ssize(found); ++i) {
    found[i] = (found[i] + cv::Point2f(0.5, 0.5)) / scale - cv::Point2f(0.5, 0.5);
    if (i % corners.width > 0) spacing = std::min(spacing, cv::norm(found[i] - found[i - 1]));
    if (i >= corners.width) spacing = std::min(spacing, cv::norm(found[i] - found[i - corners.width]));
  }
  // A window must hold no edge but its own corner's, and a board's outer squares are often cut narrow.
  const int reach = std::clamp(static_cast<int>(spacing / 4), 2, 12 * pieces(static_cast<int>(side), 1500));
  cv::cornerSubPix(grey, found, {reach, reach}, {-1, -1},
                   {cv::TermCriteria::COUNT | cv::TermCriteria::EPS, 50, 0.001});

  // Seen from the front, rows follow columns as y follows x.
  if ((found[1] - found[0]).cross(found[corners.width] - found[0]) < 0) {
    for (auto row = found.begin(); row != found.end(); row += corners.width)
      std::reverse(row, row + corners.width);
  }
  return found;
}

std::vector<BoardCorners> Board::numberings(const BoardCorners& found) const {
  std::vector<BoardCorners> all{found, {found.rbegin(), found.rend()}};
  if (corners.width != corners.height) return all;
  const int side = corners.width;
  BoardCorners turned;
  for (int i = 0; i < side * side; ++i) turned.push_back(found[(side - 1 - i % side) * side + i / side]);
  all.push_back(turned);
  all.emplace_back(turned.rbegin(), turned.rend());
  return all;
}

}  // namespace marey::calibration
