#include "engine/calibrate/board.hpp"

#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>

namespace marey {

std::vector<cv::Point3f> Board::points() const {
  std::vector<cv::Point3f> all;
  for (int row = 0; row < corners.height; ++row) {
    for (int column = 0; column < corners.width; ++column)
      all.push_back(cv::Point3d(column, row, 0) * square);
  }
  return all;
}

BoardCorners Board::find_in(const cv::Mat& grey) const {
  // Without its quick check, OpenCV can search a frame with no board for minutes. That check misses small
  // squares, so a frame is tried at rising sizes.
  constexpr int least_side = 32, usual_side = 1500, ample_side = 4200;
  const double side = std::max(grey.cols, grey.rows);
  BoardCorners found;
  double scale = std::exp2(-std::ceil(std::log2(std::max(side / usual_side, 1.0))));
  for (;; scale *= 2) {
    if (scale > 2 || (scale > 1 && scale * side > ample_side)) return {};
    if (scale * std::min(grey.cols, grey.rows) < least_side) continue;
    cv::Mat sized;
    cv::resize(grey, sized, {}, scale, scale, scale < 1 ? cv::INTER_AREA : cv::INTER_LINEAR);
    constexpr int flags =
        cv::CALIB_CB_ADAPTIVE_THRESH | cv::CALIB_CB_NORMALIZE_IMAGE | cv::CALIB_CB_FAST_CHECK;
    if (cv::findChessboardCorners(sized, {corners.width, corners.height}, found, flags)) break;
  }

  double spacing = grey.cols;
  for (int i = 0; i < std::ssize(found); ++i) {
    found[i] = (found[i] + cv::Point2f(0.5, 0.5)) / scale - cv::Point2f(0.5, 0.5);
    if (i % corners.width > 0) spacing = std::min(spacing, cv::norm(found[i] - found[i - 1]));
    if (i >= corners.width) spacing = std::min(spacing, cv::norm(found[i] - found[i - corners.width]));
  }
  // A window must hold no edge but its own corner's, and a board's outer squares are often cut narrow.
  const int reach =
      std::clamp(static_cast<int>(spacing / 4), 2, 12 * pieces(static_cast<int>(side), usual_side));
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

}  // namespace marey
