// Where cameras stand, from the moments at which several of them see the board.
#pragma once

#include <map>

#include "engine/calibrate/board_camera.hpp"

namespace marey::calibration {

/// The world from the board, by the first camera's time.
using BoardPoses = std::map<double, cv::Affine3d>;

/// Adjusts the cameras' poses and lags, and the lenses that were not given, together with the boards. The
/// world is the first camera's frame. Throws if a camera cannot be tied to the others, or fits them badly.
BoardPoses place_cameras(const Board& board, std::vector<BoardCamera>& cameras);

}  // namespace marey::calibration
