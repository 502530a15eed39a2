// Where cameras stand, from the frames in which several of them see the board.
#pragma once

#include "engine/calibrate/lens_fit.hpp"

namespace marey::calibration {

struct BoardCamera {
  std::string name;
  BoardDetections detections;
  LensFit lens{};
  cv::Affine3d from_world{};
  double rms_in_rig_px = 0;  ///< Over the frames that it shares.
  int shared_frames = 0;
};

/// The world is the first camera's frame. Returns the board's pose in it, for each frame that counted. Throws
/// if a camera cannot be tied to the others.
std::map<std::int64_t, cv::Affine3d> place_cameras(const Board& board, std::vector<BoardCamera>& cameras);

}  // namespace marey::calibration
