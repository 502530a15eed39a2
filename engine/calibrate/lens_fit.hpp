// A lens from sightings of a board. OpenCV's own fits cannot be kept from folding back, take no priors or
// outliers, and often fail to start on a fisheye, so it only gives the boards' poses here.
#pragma once

#include "engine/calibrate/board.hpp"
#include "engine/calibrate/pose.hpp"
#include "engine/geometry/intrinsics.hpp"

namespace marey::calibration {

enum class LensModel { automatic, standard, wide, pinhole, fisheye, given };

struct LensFit {
  Intrinsics lens{};
  LensModel model = LensModel::given;
  double rms_px = 0;           ///< Over the sightings that are kept.
  double focal_deviation = 0;  ///< As a share of the focal length.
  bool holds_last_term = false;

  /// The standard deviation of a corner, to weigh it against priors.
  [[nodiscard]] double noise_px() const { return std::max(rms_px, 0.05); }

  /// All that any model has.
  LeastSquares::Unknowns numbers();

  /// Lets a problem change what the model has, within what is usual for lenses.
  void add_to(LeastSquares& problem);

  /// While the lens folds back within the image, this raises its last radial term and holds it, and has the
  /// others refitted. That may not help.
  void unfold(const std::function<void()>& refit);
};

/// The camera from the board.
Pose pose_of(const Intrinsics& lens, const Board& board, const BoardCorners& corners);

BoardCorners projected(const Intrinsics& lens, const Board& board, const cv::Affine3d& camera_from_board);

/// Two for each corner: where it is projected less where it is seen, over `noise_px`; 0 for a hidden one.
void corner_errors(const Intrinsics& lens, const Board& board, const cv::Affine3d& camera_from_board,
                   const BoardCorners& corners, double noise_px, std::span<double> errors);

/// Both move the sightings that fit far worse than the rest, such as blurred ones, into `left_out`. They
/// throw if the fit is plainly bad, or if the sightings cannot tell the lens.
LensFit fit_lens(const Board& board, Size size, LensModel model, std::vector<BoardSighting>& sightings,
                 std::vector<BoardSighting>& left_out);
LensFit check_given_lens(const Board& board, const Intrinsics& lens, std::vector<BoardSighting>& sightings,
                         std::vector<BoardSighting>& left_out);

}  // namespace marey::calibration
