#pragma once

#include "io/files.hpp"

namespace marey::tools {

struct DisparityTruth {
  double scale = 0;  ///< As for `read_disparity`.
  std::string mask;  ///< White where pixels count.
};

/// One line on the error of joints (CSV or TRC files), flow, disparity (PFM), or masks (images, folders or
/// videos). `offset` is that of `describe_masks`.
std::string describe_score(const Path& result, const Path& truth, const DisparityTruth& disparity = {},
                           int offset = 0);

}  // namespace marey::tools
