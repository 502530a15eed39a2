#pragma once

#include "engine/io/frame_source.hpp"

namespace marey {

std::unique_ptr<FrameSource> open_video(const Path& path, const SourceOptions& options);

}  // namespace marey
