#pragma once

#include <opencv2/core/mat.hpp>

#include "engine/images.hpp"

namespace marey {

/// An OpenCV header on the same pixels, which are a byte or a float for each channel.
template <class Pixel>
cv::Mat as_mat(ImageView<Pixel> view) {
  constexpr int bytes = sizeof(Pixel);
  return {view.size.height, view.size.width, is_float_pixel<Pixel> ? CV_32FC(bytes / 4) : CV_8UC(bytes),
          const_cast<std::remove_const_t<Pixel>*>(view.data), view.stride * sizeof(Pixel)};
}

template <class Pixel = std::uint8_t>
ImageView<Pixel> as_view(const cv::Mat& mat) {
  return {reinterpret_cast<Pixel*>(mat.data),
          {mat.cols, mat.rows},
          static_cast<std::ptrdiff_t>(mat.step / sizeof(Pixel))};
}

}  // namespace marey
