#pragma once

#include "io/files.hpp"

namespace marey::bench {

/// A frame's time in OpenCV's motion detection on the CPU, while the clip is being decoded.
double time_opencv_motion_ms(const Path& clip);

}  // namespace marey::bench
