#include "io/tensor_source.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstring>
#include <opencv2/imgproc.hpp>

#include "engine/opencv_views.hpp"
#include "io/image_files.hpp"

namespace marey::io {
namespace {

Tensor with_four_axes(const Path& name, Tensor tensor) {
  const auto given = tensor.shape;
  auto& shape = tensor.shape;
  auto& strides = tensor.strides;
  if (shape.size() == 2 || (shape.size() == 3 && shape.back() > 4)) {
    shape.push_back(1);
    strides.push_back(1);
  }
  if (shape.size() == 3) {
    shape.insert(shape.begin(), 1);
    strides.insert(strides.begin(), 0);
  }
  if (shape.size() != 4 || strides.size() != 4 || std::ranges::min(shape) < 1 || shape[3] == 2 ||
      shape[3] > 4) {
    throw UsageError(fmt::format(
        "{}: its shape is ({}), but an image is height x width, with a last axis of 3 for RGB or 4 for RGBA, "
        "and a clip has one more in front",
        name.string(), fmt::join(given, ", ")));
  }
  return tensor;
}

/// OpenCV's types, in the order of Tensor::Type.
constexpr std::array tensor_types{CV_8U, CV_16U, CV_32S, CV_32F, CV_64F};

/// Copies strided rows of a clip into contiguous `pixels`. `Bytes` is the size of one element.
template <std::size_t Bytes>
void gather_numbers(const std::byte* first, const Tensor& clip, cv::Mat& pixels) {
  const int width = pixels.cols, channels = pixels.channels();
  const std::ptrdiff_t pixel_stride = clip.strides[2];
  for (int y = 0; y < pixels.rows; ++y) {
    for (int channel = 0; channel < channels; ++channel) {
      const std::byte* from = first + y * clip.strides[1] + channel * clip.strides[3];
      std::uint8_t* to = pixels.ptr(y) + channel * Bytes;
      for (int x = 0; x < width; ++x) std::memcpy(to + x * channels * Bytes, from + x * pixel_stride, Bytes);
    }
  }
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

std::optional<DeepFormat> TensorSource::deep_format() const {
  if (clip_.type == Tensor::Type::uint8) return std::nullopt;
  return DeepFormat::of(tensor_types.at(static_cast<std::size_t>(clip_.type)));
}

std::optional<double> TensorSource::read(ImageView<std::uint8_t> grey, ImageView<Bgr> colour) {
  if (next_ >= clip_.shape[0]) return std::nullopt;
  convert(next_, {0, size_.height}, {}, grey, colour);
  return static_cast<double>(next_++) / frame_rate_;
}

std::optional<double> TensorSource::read_stored(cv::Mat& pixels) {
  if (next_ >= clip_.shape[0]) return std::nullopt;
  pixels = stored(next_, {0, size_.height});
  return static_cast<double>(next_++) / frame_rate_;
}

cv::Mat TensorSource::rgb(std::int64_t frame, Range rows) const {
  const int type = tensor_types.at(static_cast<std::size_t>(clip_.type));
  const auto channels = static_cast<int>(clip_.shape[3]);
  const std::ptrdiff_t bytes = CV_ELEM_SIZE(type);
  const auto& strides = clip_.strides;
  const auto* first =
      static_cast<const std::byte*>(clip_.data) + frame * strides[0] + rows.begin * strides[1];
  const bool has_packed_rows = (channels == 1 || strides[3] == bytes) && strides[2] == channels * bytes &&
                               strides[1] >= size_.width * strides[2];
  const bool is_aligned = strides[1] % bytes == 0 && reinterpret_cast<std::uintptr_t>(first) % bytes == 0;
  if (has_packed_rows && is_aligned) {
    return {rows.size(), size_.width, CV_MAKETYPE(type, channels), const_cast<std::byte*>(first),
            static_cast<std::size_t>(strides[1])};
  }
  cv::Mat pixels(rows.size(), size_.width, CV_MAKETYPE(type, channels));
  const auto gather = bytes == 1   ? gather_numbers<1>
                      : bytes == 2 ? gather_numbers<2>
                      : bytes == 4 ? gather_numbers<4>
                                   : gather_numbers<8>;
  gather(first, clip_, pixels);
  return pixels;
}

cv::Mat TensorSource::stored(std::int64_t frame, Range rows) const {
  cv::Mat pixels = rgb(frame, rows);
  if (pixels.channels() == 1) return pixels;
  cv::Mat bgr(pixels.size(), CV_MAKETYPE(pixels.depth(), 3));
  cv::mixChannels(pixels, bgr, {0, 2, 1, 1, 2, 0});
  return bgr;
}

void TensorSource::convert(std::int64_t frame, Range rows, ValueRange range, ImageView<std::uint8_t> grey,
                           ImageView<Bgr> colour) const {
  const auto part_of = [&]<class Pixel>(ImageView<Pixel> image) {
    if (image.data == nullptr) return image;
    return ImageView<Pixel>{image.row(rows.begin), {size_.width, rows.size()}, image.stride};
  };
  if (deep_format() || !has_colour())
    return to_8_bits(stored(frame, rows), range, part_of(grey), part_of(colour));
  const cv::Mat pixels = rgb(frame, rows);
  if (grey.data != nullptr) cv::cvtColor(pixels, as_mat(part_of(grey)), cv::COLOR_RGB2GRAY);
  if (colour.data != nullptr)
    cv::cvtColor(pixels, as_mat(part_of(colour)),
                 pixels.channels() == 3 ? cv::COLOR_RGB2BGR : cv::COLOR_RGBA2BGR);
}

}  // namespace marey::io
