// Disparity and depth as files, and their errors.
#pragma once

#include <opencv2/core/mat.hpp>

#include "io/files.hpp"
#include "marey/views.hpp"

namespace marey::io {

std::string image_as_pfm(ImageView<const float> image);

/// A PFM file, or an image of whole numbers in which 0 is unknown. What is unknown becomes infinite. A
/// `scale` of 0 is the usual one: 256 for 16 bits, and else 1.
cv::Mat read_disparity(const Path& path, double scale = 0);

struct DisparityError {
  std::int64_t pixels = 0;  ///< With truth.
  double bad_share = 0;     ///< More than a pixel off, or unknown.
  double mean_px = 0;       ///< Where it is known.
};

/// Where `mask` is white, or everywhere if it is empty.
DisparityError disparity_error(const cv::Mat& found, const cv::Mat& truth, const cv::Mat& mask);

}  // namespace marey::io
