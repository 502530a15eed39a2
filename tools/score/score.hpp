#pragma once

#include "io/files.hpp"
#include "io/frame_source.hpp"

namespace marey::tools {

/// Intersection over union of the pixels that are not zero; 1 if neither mask has any.
double jaccard_index(ImageView<const std::uint8_t> a, ImageView<const std::uint8_t> b);

struct DisparityTruth {
  double scale = 0;  ///< As for `read_disparity`.
  std::string mask;  ///< White where pixels count.
};

/// One line on the error of joints (CSV or TRC files), flow, disparity (PFM), or masks (folders or videos).
std::string describe_score(const Path& result, const Path& truth, const DisparityTruth& disparity = {});

}  // namespace marey::tools
