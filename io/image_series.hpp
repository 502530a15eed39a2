#pragma once

#include "io/frame_source.hpp"

namespace marey::io {

/// Image files as the frames of a clip. A TIFF stack gives a frame for each page.
std::unique_ptr<FrameSource> open_images(const Path& name, const std::vector<Path>& images,
                                         const SourceOptions& options);

}  // namespace marey::io
