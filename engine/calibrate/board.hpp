// A chessboard or a ChArUco board, and its corners in an image.
#pragma once

#include <opencv2/core.hpp>

#include "marey/views.hpp"

namespace marey::calibration {

/// Row by row. Seen from the front, rows follow columns as y follows x. A hidden corner is NaN.
using BoardCorners = std::vector<cv::Vec2d>;

inline const cv::Vec2d hidden_corner(NAN, NAN);
inline bool is_seen(const cv::Vec2d& corner) { return !std::isnan(corner[0]); }

/// The root mean square distance between the corners that both have; infinite if there are none.
double distance_between(const BoardCorners& a, const BoardCorners& b);

struct BoardSighting {
  BoardCorners corners{};
  bool has_markers = false;  ///< Then the corners' numbers are certain.
  std::int64_t frame = 0;
  double time_s = 0;
};

struct Board {
  Size corners;  ///< Where four squares meet.
  double square;

  [[nodiscard]] int count() const { return corners.width * corners.height; }

  /// In its own plane, around its middle. z points into the board.
  [[nodiscard]] cv::Vec3d point(int corner) const;

  /// Enough of them, and not in one line.
  [[nodiscard]] bool gives_pose(const BoardCorners& found) const;

  /// The same corners as they would be numbered with the board turned each way that looks alike. If one
  /// side has an odd and one an even number, colours tell the way: the first inner square is dark.
  [[nodiscard]] std::vector<BoardCorners> numberings(const BoardSighting& sighting) const;
};

/// Renumbers a grid `width` corners across for a quarter turn, after which that is its height.
BoardCorners quarter_turned(const BoardCorners& corners, int width);

}  // namespace marey::calibration
