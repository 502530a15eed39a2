// Plans how to steady a clip: a smooth path for the camera, and the least zoom that hides the bare borders.
#pragma once

#include <span>
#include <vector>

#include "marey/records.h"
#include "marey/views.hpp"

namespace marey::motion {

struct SteadyOptions {
  double period_frames = 50;  ///< A sway of this period is halved. Faster ones go, and slower ones stay.
  double max_crop = 0.2;      ///< The share of each side's length that may be lost.
};

struct SteadyPath {
  std::vector<Homography> frame_from_steady;  ///< For each frame; all of the steady picture lies within it.
  double crop = 0;                            ///< The share of each side's length that is lost.
  double shake_before_px = 0,
         shake_after_px = 0;  ///< The RMS change of speed at the image's centre, a frame.
};

/// `motions` has each frame's motion since the one before. The path starts anew where that is unknown.
SteadyPath plan_steady_path(std::span<const CameraMotion> motions, Size frame, const SteadyOptions& options);

}  // namespace marey::motion
