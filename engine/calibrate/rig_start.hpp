// A first estimate of where cameras stand and by how much they lag, from the board's pose in each.
#pragma once

#include "engine/calibrate/board_camera.hpp"

namespace marey::calibration {

/// Sets each camera's pose, with the first at the origin, and its lag to the nearest sighting. Throws if a
/// camera cannot be tied to the others.
void place_roughly(const Board& board, std::vector<BoardCamera>& cameras);

}  // namespace marey::calibration
