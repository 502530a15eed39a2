#pragma once

#include "engine/images.hpp"
#include "io/frame_source.hpp"

namespace marey::io {

/// The empty scene, as the median of frames spread over the first `span` of a source. One still will do.
void learn_background(FrameSource& source, std::int64_t span, ImageView<BackgroundPixel> background);

}  // namespace marey::io
