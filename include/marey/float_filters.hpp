// The filters that only deep images take. Their pixels are `float` or `FloatBgr`, on the scale of grey levels
// but neither rounded nor bounded. The templates of filters.hpp take those too.
#pragma once

#include "marey/filters.hpp"

namespace marey {

struct FloatsToGrey {
  static constexpr auto name = "grey";
  static constexpr auto agreement = Agreement::bounded(1e-3);

  [[nodiscard]] static Plan<Image<float>> plan(Size image) { return {image.area(), {image}}; }
  static void on_host(HostContext& host, ImageView<const FloatBgr> image, ImageView<float> grey);
  static void on_device(DeviceContext& device, OnDevice<Image<FloatBgr>> image, OnDevice<Image<float>> grey);
};

/// Each pixel's nearest grey level.
template <FloatPixel Pixel>
struct RoundToLevels {
  static constexpr auto name = "levels";
  static constexpr auto agreement = Agreement::bounded(1);

  [[nodiscard]] static Plan<GreyImage> plan(Size image) { return {image.area(), {image}}; }
  static void on_host(HostContext& host, ImageView<const Pixel> image, GreyImage::View levels);
  static void on_device(DeviceContext& device, OnDevice<Image<Pixel>> image, OnDevice<GreyImage> levels);
};

/// Flattens the histogram of the image's grey levels over 0 to 255.
template <FloatPixel Pixel>
struct EqualiseFloats {
  static constexpr auto name = "equalise";
  static constexpr auto agreement = Agreement::bounded(filter_tolerance<Pixel>);

  [[nodiscard]] static Plan<Image<Pixel>> plan(Size image, int counts);
  static void on_host(HostContext& host, ImageView<const Pixel> image, std::span<const int> counts,
                      ImageView<Pixel> equalised);
  static void on_device(DeviceContext& device, OnDevice<Image<Pixel>> image, OnDevice<Array<int>> counts,
                        OnDevice<Image<Pixel>> equalised);
};

/// The length of Sobel's gradient, or the absolute value of its x or y.
struct SobelFloats {
  static constexpr auto name = "sobel";
  static constexpr auto agreement = Agreement::bounded(filter_tolerance<float>);

  GradientPart part = gradient_length;

  [[nodiscard]] static Plan<Image<float>> plan(Size image) { return {image.area(), {image}}; }
  void on_host(HostContext& host, ImageView<const float> image, ImageView<float> gradients) const;
  void on_device(DeviceContext& device, OnDevice<Image<float>> image, OnDevice<Image<float>> gradients) const;
};

}  // namespace marey
