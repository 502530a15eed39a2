#pragma once

#include <opencv2/core/mat.hpp>

#include "marey/views.hpp"

namespace marey {

/// An OpenCV header on the same pixels, which are one byte for each channel.
template <class Pixel>
cv::Mat as_mat(ImageView<Pixel> view) {
  return {view.size.height, view.size.width, CV_8UC(static_cast<int>(sizeof(Pixel))),
          const_cast<std::remove_const_t<Pixel>*>(view.data), view.stride * sizeof(Pixel)};
}

template <class Pixel = std::uint8_t>
ImageView<Pixel> as_view(const cv::Mat& mat) {
  return {reinterpret_cast<Pixel*>(mat.data),
          {mat.cols, mat.rows},
          static_cast<std::ptrdiff_t>(mat.step / sizeof(Pixel))};
}

}  // namespace marey
