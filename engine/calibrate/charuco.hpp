// From ArUco markers to the corners of a ChArUco board. OpenCV's own class must be told the markers' size and
// the board's orientation, and its versions disagree on which squares hold markers, so this finds all that.
#pragma once

#include <optional>

#include "engine/calibrate/aruco.hpp"
#include "engine/calibrate/board.hpp"

namespace marey::calibration {

/// Markers are numbered row by row, in every other square.
struct CharucoLayout {
  Size squares;
  bool starts_with_marker;  ///< In the top left square.
  int first_id;
  double marker_share = 0;  ///< Its side over a square's.

  /// Column and row; nothing if the board has no such marker.
  [[nodiscard]] std::optional<cv::Point> square_of(int id) const;
};

/// Nothing unless exactly one way to lay out the board fits these markers.
std::optional<CharucoLayout> find_layout(const Board& board, const std::vector<ArucoMarker>& markers);

/// Those that show in `grey`, with the markers on it. It is white on black if `is_inverted`.
BoardCorners charuco_corners(const Board& board, const CharucoLayout& layout, bool is_inverted,
                             const std::vector<ArucoMarker>& markers, const cv::Mat& grey);

}  // namespace marey::calibration
