#include "io/float_images.hpp"

#include <fmt/format.h>

#include <opencv2/core.hpp>

#include "io/image_files.hpp"

namespace marey::io {

std::string image_as_pfm(ImageView<const float> image) {
  std::string bytes = fmt::format("Pf\n{} {}\n-1.0\n", image.size.width, image.size.height);
  for (int y = image.size.height - 1; y >= 0; --y)
    bytes.append(reinterpret_cast<const char*>(image.row(y)), image.size.width * sizeof(float));
  return bytes;
}

cv::Mat read_disparity(const Path& path, double scale) {
  cv::Mat stored, disparity;
  cv::extractChannel(read_unchanged_image(path), stored, 0);
  stored.convertTo(disparity, CV_32F, 1 / (scale > 0 ? scale : stored.depth() == CV_16U ? 256 : 1));
  if (stored.depth() != CV_32F) disparity.setTo(INFINITY, stored == 0);
  return disparity;
}

DisparityError disparity_error(const cv::Mat& found, const cv::Mat& truth, const cv::Mat& mask) {
  DisparityError error;
  double known = 0;
  for (int y = 0; y < truth.rows; ++y) {
    for (int x = 0; x < truth.cols; ++x) {
      if (!std::isfinite(truth.at<float>(y, x)) || (!mask.empty() && mask.at<uchar>(y, x) < 255)) continue;
      const float off = std::abs(found.at<float>(y, x) - truth.at<float>(y, x));
      ++error.pixels;
      error.bad_share += off <= 1 ? 0 : 1;
      error.far_share += off <= 3 ? 0 : 1;
      if (std::isfinite(off)) {
        error.mean_px += off;
        ++known;
      }
    }
  }
  error.bad_share /= std::max(static_cast<double>(error.pixels), 1.0);
  error.far_share /= std::max(static_cast<double>(error.pixels), 1.0);
  error.mean_px /= std::max(known, 1.0);
  return error;
}

}  // namespace marey::io
