#pragma once

#include "engine/io/frame_source.hpp"

namespace marey {

/// Intersection over union of the pixels that are not zero; 1 if neither mask has any.
double jaccard_index(ImageView<const std::uint8_t> a, ImageView<const std::uint8_t> b);

/// One line on the error of joints (CSV or TRC files), of flow, or of masks (folders or videos).
std::string describe_score(const Path& result, const Path& truth);

}  // namespace marey
