#pragma once

#include "io/frame_source.hpp"

namespace marey::io {

std::unique_ptr<FrameSource> open_video(const Path& path, const SourceOptions& options);

}  // namespace marey::io
