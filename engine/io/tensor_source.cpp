#include "engine/io/tensor_source.hpp"

#include <fmt/format.h>

#include <cstring>
#include <opencv2/imgproc.hpp>

#include "engine/io/image_files.hpp"
#include "engine/io/opencv_views.hpp"

namespace marey {
namespace {

Tensor with_four_axes(const Path& name, Tensor tensor) {
  if (tensor.type != Tensor::Type::uint8 && tensor.type != Tensor::Type::uint16)
    throw UsageError(name.string() +
                     ": pixels must be uint8 or uint16; scale others to 0 to 255, and convert them");
  const auto given = tensor.shape;
  auto& shape = tensor.shape;
  auto& strides = tensor.strides;
  if (shape.size() == 2 || (shape.size() == 3 && shape.back() > 4)) shape.push_back(1), strides.push_back(1);
  if (shape.size() == 3) shape.insert(shape.begin(), 1), strides.insert(strides.begin(), 0);
  if (shape.size() != 4 || strides.size() != 4 || std::ranges::min(shape) < 1 || shape[3] == 2 ||
      shape[3] > 4) {
    throw UsageError(fmt::format(
        "{}: its shape is ({}), but an image is height x width, with a last axis of 3 for RGB or 4 for RGBA, "
        "and a clip has one more in front",
        name.string(), fmt::join(given, ", ")));
  }
  return tensor;
}

/// The upper byte of each number, with no gaps.
template <class Number>
cv::Mat gathered(const std::byte* first, const Tensor& clip, int rows) {
  const auto width = static_cast<int>(clip.shape[2]), channels = static_cast<int>(clip.shape[3]);
  const std::ptrdiff_t pixel_stride = clip.strides[2];
  cv::Mat pixels(rows, width, CV_8UC(channels));
  for (int y = 0; y < rows; ++y) {
    for (int channel = 0; channel < channels; ++channel) {
      const std::byte* from = first + y * clip.strides[1] + channel * clip.strides[3];
      std::uint8_t* to = pixels.ptr(y) + channel;
      for (int x = 0; x < width; ++x) {
        Number number;
        std::memcpy(&number, from + x * pixel_stride, sizeof number);
        to[x * channels] = static_cast<std::uint8_t>(number >> (8 * sizeof number - 8));
      }
    }
  }
  return pixels;
}

}  // namespace

TensorSource::TensorSource(Path name, Tensor tensor, double frame_rate)
    : name_(std::move(name)), clip_(with_four_axes(name_, std::move(tensor))), frame_rate_(frame_rate) {
  const auto side = [&](int axis) {
    return static_cast<int>(std::min<std::ptrdiff_t>(clip_.shape[axis], INT_MAX));
  };
  size_ = {side(2), side(1)};
  require_size_within_limit(name_, size_);
}

std::optional<double> TensorSource::read(ImageView<std::uint8_t> grey, ImageView<Bgr> colour) {
  if (next_ >= clip_.shape[0]) return std::nullopt;
  convert(next_, {0, size_.height}, grey, colour);
  return static_cast<double>(next_++) / frame_rate_;
}

void TensorSource::convert(std::int64_t frame, Range rows, ImageView<std::uint8_t> grey,
                           ImageView<Bgr> colour) const {
  const auto channels = static_cast<int>(clip_.shape[3]);
  const auto& strides = clip_.strides;
  const auto* first =
      static_cast<const std::byte*>(clip_.data) + frame * strides[0] + rows.begin * strides[1];
  const bool has_packed_rows =
      (channels == 1 || strides[3] == 1) && strides[2] == channels && strides[1] >= size_.width * channels;
  const cv::Mat pixels =
      clip_.type == Tensor::Type::uint16 ? gathered<std::uint16_t>(first, clip_, rows.size())
      : has_packed_rows
          ? cv::Mat(rows.size(), size_.width, CV_8UC(channels), const_cast<std::byte*>(first), strides[1])
          : gathered<std::uint8_t>(first, clip_, rows.size());
  if (grey.data != nullptr) {
    const cv::Mat to = as_mat(grey).rowRange(rows.begin, rows.end);
    channels == 1 ? pixels.copyTo(to) : cv::cvtColor(pixels, to, cv::COLOR_RGB2GRAY);
  }
  if (colour.data != nullptr) {
    cv::cvtColor(pixels, as_mat(colour).rowRange(rows.begin, rows.end),
                 channels == 1   ? cv::COLOR_GRAY2BGR
                 : channels == 3 ? cv::COLOR_RGB2BGR
                                 : cv::COLOR_RGBA2BGR);
  }
}

}  // namespace marey
