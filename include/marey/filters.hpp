// Image filters. Unless one says otherwise, the image is mirrored about its outermost pixels.
#pragma once

#include "marey/camera.h"
#include "marey/images.hpp"
#include "marey/operation.hpp"

namespace marey {

/// In grey levels: how closely a filter's bodies agree where they round differently.
template <class Pixel>
inline constexpr double filter_tolerance = is_float_pixel<Pixel> ? 0.05 : 1;

/// The luma of BT.601.
struct ToGrey {
  static constexpr auto name = "grey";
  static constexpr auto agreement = Agreement::exact();

  [[nodiscard]] static Plan<GreyImage> plan(Size image) { return {image.area(), {image}}; }
  static void on_host(HostContext& host, ColourImage::ConstView image, GreyImage::View grey);
  static void on_device(DeviceContext& device, OnDevice<ColourImage> image, OnDevice<GreyImage> grey);
};

/// 255 above the level, else 0.
struct Threshold {
  static constexpr auto name = "threshold";
  static constexpr auto agreement = Agreement::exact();

  int level = 127;

  [[nodiscard]] Plan<GreyImage> plan(Size image) const;
  void on_host(HostContext& host, GreyImage::ConstView image, GreyImage::View mask) const;
  void on_device(DeviceContext& device, OnDevice<GreyImage> image, OnDevice<GreyImage> mask) const;
};

/// How many pixels have each grey level.
template <BytePixel Pixel>
struct CountLevels {
  static constexpr auto name = "histogram";
  static constexpr auto agreement = Agreement::exact();

  [[nodiscard]] static Plan<Array<int>> plan(Size image) { return {image.area(), {grey_levels}}; }
  static void on_host(HostContext& host, ImageView<const Pixel> image, std::span<int> counts);
  static void on_device(DeviceContext& device, OnDevice<Image<Pixel>> image, OnDevice<Array<int>> counts);
};

/// Histogram equalisation, from the counts of `CountLevels`.
template <BytePixel Pixel>
struct Equalise {
  static constexpr auto name = "equalise";
  static constexpr auto agreement = Agreement::exact();

  [[nodiscard]] static Plan<Image<Pixel>> plan(Size image, int counts);
  static void on_host(HostContext& host, ImageView<const Pixel> image, std::span<const int> counts,
                      ImageView<Pixel> equalised);
  static void on_device(DeviceContext& device, OnDevice<Image<Pixel>> image, OnDevice<Array<int>> counts,
                        OnDevice<Image<Pixel>> equalised);
};

/// Averages over areas along an axis that shrinks, and is linear along one that grows.
template <AnyPixel Pixel>
struct Resize {
  static constexpr auto name = "resize";
  static constexpr auto agreement = Agreement::bounded(filter_tolerance<Pixel>);

  Size size;

  [[nodiscard]] Plan<Image<Pixel>> plan(Size image) const;
  static void on_host(HostContext& host, ImageView<const Pixel> image, ImageView<Pixel> resized);
  static void on_device(DeviceContext& device, OnDevice<Image<Pixel>> image, OnDevice<Image<Pixel>> resized);
};

/// What the same camera would see without its distortion, and black where it saw nothing.
template <AnyPixel Pixel>
struct Undistort {
  static constexpr auto name = "undistort";
  static constexpr auto agreement = Agreement::bounded(filter_tolerance<Pixel>);

  [[nodiscard]] static Plan<Image<Pixel>> plan(Size image, NoShape camera);
  static void on_host(HostContext& host, ImageView<const Pixel> image, const Camera& camera,
                      ImageView<Pixel> undistorted);
  static void on_device(DeviceContext& device, OnDevice<Image<Pixel>> image, OnDevice<Record<Camera>> camera,
                        OnDevice<Image<Pixel>> undistorted);
};

/// Takes each pixel from where a table says, and black from beyond the image.
template <AnyPixel Pixel>
struct Remap {
  static constexpr auto name = "remap";
  static constexpr auto agreement = Agreement::bounded(filter_tolerance<Pixel>);

  [[nodiscard]] static Plan<Image<Pixel>> plan(Size image, Size table);
  static void on_host(HostContext& host, ImageView<const Pixel> image, ImageView<const SourcePoint> table,
                      ImageView<Pixel> mapped);
  static void on_device(DeviceContext& device, OnDevice<Image<Pixel>> image,
                        OnDevice<Image<SourcePoint>> table, OnDevice<Image<Pixel>> mapped);
};

/// The table with which `Remap` does what `Undistort` does, row by row.
std::vector<SourcePoint> undistortion_table(const Camera& camera);

/// A perspective warp, as OpenCV's `warpPerspective`: bilinear, and black beyond the image. The homography
/// maps the image's pixels to the output's.
template <AnyPixel Pixel>
struct Warp {
  static constexpr auto name = "warp";
  static constexpr auto agreement = Agreement::bounded(filter_tolerance<Pixel>);

  Size size{};              ///< Of the output; empty for that of the image.
  bool is_inverse = false;  ///< The homography maps the output's pixels to the image's instead.

  [[nodiscard]] Plan<Image<Pixel>> plan(Size image, NoShape homography) const;
  void on_host(HostContext& host, ImageView<const Pixel> image, const Homography& homography,
               ImageView<Pixel> warped) const;
  void on_device(DeviceContext& device, OnDevice<Image<Pixel>> image, OnDevice<Record<Homography>> homography,
                 OnDevice<Image<Pixel>> warped) const;
};

/// A Gaussian filter, out to three sigmas.
template <AnyPixel Pixel>
struct GaussianBlur {
  static constexpr auto name = "gaussian";
  static constexpr auto agreement = Agreement::bounded(filter_tolerance<Pixel>);
  static constexpr float max_sigma_px = 32;

  float sigma_px = 1;

  [[nodiscard]] Plan<Image<Pixel>> plan(Size image) const;
  void on_host(HostContext& host, ImageView<const Pixel> image, ImageView<Pixel> blurred) const;
  void on_device(DeviceContext& device, OnDevice<Image<Pixel>> image, OnDevice<Image<Pixel>> blurred) const;
};

/// A bilateral filter over a disc of 1.5 sigmas. Two colours differ by the sum of their channels'
/// differences.
template <AnyPixel Pixel>
struct Bilateral {
  static constexpr auto name = "bilateral";
  static constexpr auto agreement = Agreement::bounded(filter_tolerance<Pixel>);
  static constexpr float max_sigma_px = 16;

  float sigma_px = 3;
  float sigma_levels = 30;

  [[nodiscard]] Plan<Image<Pixel>> plan(Size image) const;
  void on_host(HostContext& host, ImageView<const Pixel> image, ImageView<Pixel> smoothed) const;
  void on_device(DeviceContext& device, OnDevice<Image<Pixel>> image, OnDevice<Image<Pixel>> smoothed) const;
};

/// Perona and Malik's diffusion between eight neighbours, bytes being rounded after each step. The border
/// repeats.
template <AnyPixel Pixel>
struct Diffuse {
  static constexpr auto name = "diffusion";
  static constexpr auto agreement = Agreement::statistical(filter_tolerance<Pixel>, 0.999);
  static constexpr int max_steps = 1000;

  int steps = 10;
  float edge_levels = 15;  ///< The mean difference of the channels at which the flow falls to 1/e.

  [[nodiscard]] Plan<Image<Pixel>> plan(Size image) const;
  void on_host(HostContext& host, ImageView<const Pixel> image, ImageView<Pixel> diffused) const;
  void on_device(DeviceContext& device, OnDevice<Image<Pixel>> image, OnDevice<Image<Pixel>> diffused) const;
};

/// The 3x3 derivatives along x and y.
struct Sobel {
  static constexpr auto name = "sobel";
  static constexpr auto agreement = Agreement::exact();

  [[nodiscard]] static Plan<Image<Gradient>> plan(Size image) { return {image.area(), {image}}; }
  static void on_host(HostContext& host, GreyImage::ConstView image, ImageView<Gradient> gradients);
  static void on_device(DeviceContext& device, OnDevice<GreyImage> image,
                        OnDevice<Image<Gradient>> gradients);
};

/// A gradient's length, or the absolute value of its x or y, up to 255.
struct ShowGradient {
  static constexpr auto name = "gradient";
  static constexpr auto agreement = Agreement::bounded(1);

  GradientPart part = gradient_length;

  [[nodiscard]] static Plan<GreyImage> plan(Size gradients) { return {gradients.area(), {gradients}}; }
  void on_host(HostContext& host, ImageView<const Gradient> gradients, GreyImage::View image) const;
  void on_device(DeviceContext& device, OnDevice<Image<Gradient>> gradients, OnDevice<GreyImage> image) const;
};

}  // namespace marey
