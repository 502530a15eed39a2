// The world's origin and axes, from a board that lies on the floor.
#pragma once

#include "engine/calibrate/rig_fit.hpp"

namespace marey::calibration {

struct Floor {
  cv::Affine3d from_world;  ///< Its origin is the board's middle, x runs along the board's rows, and z is up.
  double time_s;            ///< Of the first camera, when the board lay there.
};

/// A board counts as lying on the floor if it rests for a second, or is all that the views show, and if the
/// cameras stand upright above it. Of several, the lowest is taken.
std::optional<Floor> find_floor(const Board& board, const std::vector<BoardCamera>& cameras,
                                const BoardPoses& poses);

/// The board where it rests longest, or else in its last pose, however it lies.
Floor floor_at_board(const Board& board, const std::vector<BoardCamera>& cameras, const BoardPoses& poses);

void move_world(const cv::Affine3d& new_from_old, std::vector<BoardCamera>& cameras, BoardPoses& poses);

}  // namespace marey::calibration
