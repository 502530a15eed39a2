// Disparity and depth as files, and their errors.
#pragma once

#include <opencv2/core/mat.hpp>

#include "io/files.hpp"
#include "marey/views.hpp"

namespace marey::io {

std::string image_as_pfm(ImageView<const float> image);

/// Reads a PFM file, or an integer image in which 0 means unknown. Unknown values become infinity. Values are
/// divided by `scale`; 0 selects the usual one: 256 for 16 bits, and else 1.
cv::Mat read_disparity(const Path& path, double scale = 0);

struct DisparityError {
  std::int64_t pixels = 0;  ///< Pixels that have ground truth.
  double bad_share = 0;     ///< The share that is unknown or more than a pixel off.
  double far_share = 0;     ///< The same for three pixels, as KITTI counts.
  double mean_px = 0;       ///< The mean error of those that are not unknown.
};

/// The error over the pixels where `mask` is white, or over all if it is empty.
DisparityError disparity_error(const cv::Mat& found, const cv::Mat& truth, const cv::Mat& mask);

}  // namespace marey::io
