#pragma once

#include "jobs/definition.hpp"

namespace marey::jobs {

/// Writes a value of the job's graph as a video.
FrameWriter open_video(Definition& job, const std::string& path, const Value<YuvImage>& picture,
                       double pixel_aspect);

/// Writes pictures that the host makes. `picture_of` runs on the job's thread, and its result has
/// `block_slack` bytes after its last row.
FrameWriter open_video(Definition& job, const std::string& path, Size size, double pixel_aspect,
                       std::function<ColourImage::ConstView(const Frame&)> picture_of);

}  // namespace marey::jobs
