// Pictures of printed boards through any lens, made with OpenCV alone, for the tests and the benchmarks.
#pragma once

#include <opencv2/core/affine.hpp>

#include "marey/camera.hpp"

namespace marey::test {

/// With a white margin of one square.
struct BoardPrint {
  static constexpr int square_px = 64;
  cv::Mat image;
  double square_m;

  static BoardPrint chessboard(Size corners, double square_m);

  /// `dictionary` is OpenCV's number. Before 4.6, OpenCV gave a board with an even number of rows a marker in
  /// its top left square; the `legacy` pattern is that.
  static BoardPrint charuco(Size corners, double square_m, int dictionary, float marker_share = 0.75,
                            bool legacy = false, int first_id = 0);
};

class BoardRenderer {
 public:
  /// `oversampling` is the number of rays along a pixel's side.
  explicit BoardRenderer(const Camera& camera, int oversampling = 2);

  /// The board's frame is at its middle, with z into it. From behind it is not seen. The `background` has the
  /// camera's size, or is empty for a plain one.
  [[nodiscard]] cv::Mat render(const BoardPrint& print, const cv::Affine3d& world_from_board,
                               const cv::Mat& background = {}) const;

 private:
  Camera camera_;
  int oversampling_;
  cv::Mat rays_;  ///< On the plane z = 1.
};

/// Upright, in a world with z up.
Camera camera_looking_at(Size size, const Lens& lens, const cv::Vec3d& from, const cv::Vec3d& to);

/// A board that is waved about a point, and on average faces along -y. The motion never repeats.
cv::Affine3d waved_board(double time_s, const cv::Vec3d& middle, double reach_m);

}  // namespace marey::test
