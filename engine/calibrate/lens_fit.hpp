#pragma once

#include <opencv2/core/affine.hpp>

#include "engine/calibrate/board.hpp"

namespace marey::calibration {

enum class LensModel { standard, wide, pinhole };

struct LensFit {
  Size size;
  cv::Matx33d matrix;
  std::vector<double> distortion;
  double rms_px;  ///< Over all of the camera's detections.

  /// The camera from the board.
  [[nodiscard]] cv::Affine3d pose_of(const Board& board, const BoardCorners& corners) const;
  [[nodiscard]] double mean_square_px(const Board& board, const BoardCorners& corners,
                                      const cv::Affine3d& pose) const;
};

/// Removes the detections that fit far worse than the rest, such as blurred ones. Throws if they cannot tell
/// the lens.
LensFit fit_lens(const Board& board, Size size, LensModel model, BoardDetections& detections);

}  // namespace marey::calibration
