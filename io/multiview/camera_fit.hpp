// A camera for footage of another size than its calibration.
#pragma once

#include "engine/geometry/rig.hpp"
#include "io/frame_source.hpp"

namespace marey::io {

struct FittedCamera {
  Camera camera;
  std::string assumption;  ///< What is taken to have happened to the frames.
};

/// Whether frames of this size have the calibration's proportions, to within a few pixels.
bool may_fit(const Camera& camera, Size size);

/// Nothing unless the source's frames may fit.
std::optional<FittedCamera> fit_camera(const Camera& camera, const FrameSource& source);

}  // namespace marey::io
