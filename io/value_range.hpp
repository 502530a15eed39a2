// Operations work on 8 bits. Deep images (10 to 32 bits, or floats) are scaled to those by the range of
// values that they use, which for a thermal or a 12-bit camera is a sliver of what its files can hold.
#pragma once

#include <limits>

#include "engine/images.hpp"

namespace cv {
class Mat;
}

namespace marey::io {

/// The values that become the grey levels 0 and 255.
struct ValueRange {
  double black = 0;
  double white = 255;

  [[nodiscard]] double span() const { return white - black; }
  friend bool operator==(ValueRange, ValueRange) = default;
};

/// How a deep source stores its values.
struct DeepFormat {
  int type;             ///< OpenCV's, such as CV_16U.
  double white;         ///< The largest integer that it holds, or 1 for floats.
  bool is_yuv = false;  ///< Ordinary video, whose format defines its black and white levels.

  /// The format of images with this OpenCV depth.
  static DeepFormat of(int type);

  [[nodiscard]] bool is_float() const;
  [[nodiscard]] ValueRange full_range() const { return {0, white}; }
  friend bool operator==(DeepFormat, DeepFormat) = default;
};

/// Finds the range that some frames use together.
class RangeMeter {
 public:
  explicit RangeMeter(DeepFormat format) : format_(format) {}

  void add(const cv::Mat& frame);

  [[nodiscard]] const DeepFormat& format() const { return format_; }

  /// True while the frames have shown one value at most.
  [[nodiscard]] bool is_blank() const { return all_.span() <= 0; }

  /// True once further frames cannot change the range.
  [[nodiscard]] bool is_final() const {
    return !format_.is_float() && range() == format_.full_range() && !is_blank();
  }

  /// If the frames use half or more of a standard range (the format's, 0 to 1 or 0 to 255), this is that
  /// range, which keeps their look. Any other range is widened at both ends by `margin` times its span.
  [[nodiscard]] ValueRange range(double margin = 0) const;

 private:
  static constexpr double infinity = std::numeric_limits<double>::infinity();

  DeepFormat format_;
  ValueRange all_{infinity, -infinity};
  ValueRange content_{infinity, -infinity};  ///< Without stuck pixels, pure black and pure white.
};

/// The share of a frame's pixels, pure black and pure white aside, that lie outside the range.
double share_outside(const cv::Mat& frame, DeepFormat format, ValueRange range);

/// Writes grey or BGR pixels of any depth into those of `grey` and `colour` that have data. Pixels of 8 bits
/// stay as they are.
void to_8_bits(const cv::Mat& pixels, ValueRange range, ImageView<std::uint8_t> grey, ImageView<Bgr> colour);

}  // namespace marey::io
