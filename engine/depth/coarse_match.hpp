// A pair that has been matched at a fraction of its size, and correlation windows for checking single points.
#pragma once

#include <cmath>

#include "engine/ops/stereo.hpp"

namespace marey::depth {

struct CoarseMatch {
  GreyImage::ConstView left, right;  ///< At full size.
  ImageView<const float> disparity;  ///< Of the shrunken pair, in its pixels.
  GreyImage::ConstView confidence;   ///< Likewise.
  ImageView<const BlockMatch> blocks;

  /// Full pixels to a coarse one.
  [[nodiscard]] float scale() const {
    return static_cast<float>(left.size.width) / static_cast<float>(disparity.size.width);
  }
};

/// A square of an image, to be compared with others.
template <int Side>
class Window {
 public:
  /// (x, y) is its first pixel.
  Window(GreyImage::ConstView image, int x, int y) {
    for (int row = 0; row < Side; ++row) std::copy_n(&image(x, y + row), Side, &pixels_[row * Side]);
    int squares = 0;
    for (const std::int16_t pixel : pixels_) {
      sum_ += pixel;
      squares += pixel * pixel;
    }
    variance_ = covariance(squares, sum_);
  }

  [[nodiscard]] float variance() const { return variance_; }

  /// Normalised, from -1 to 1. It is -1 with a window that does not lie inside its image.
  [[nodiscard]] float correlation(GreyImage::ConstView image, int x, int y) const {
    if (x < 0 || y < 0 || x + Side > image.size.width || y + Side > image.size.height) return -1;
    const Window other(image, x, y);
    int products = 0;
    for (int i = 0; i < area; ++i) products += pixels_[i] * other.pixels_[i];
    return covariance(products, other.sum_) / std::sqrt(variance_ * other.variance_ + 1e-3F);
  }

 private:
  static constexpr int area = Side * Side;

  [[nodiscard]] float covariance(int products, int other_sum) const {
    return static_cast<float>(std::int64_t{area} * products - std::int64_t{sum_} * other_sum) / (area * area);
  }

  std::array<std::int16_t, area> pixels_;
  int sum_ = 0;
  float variance_ = 0;
};

}  // namespace marey::depth
