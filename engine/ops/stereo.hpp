#pragma once

#include "engine/ops/volume.hpp"

namespace marey {

/// The best disparity for each pixel of the left image of a rectified pair.
struct MatchStereo {
  static constexpr auto name = "stereo";
  /// Exact, but for the rounding of correlations.
  static constexpr auto agreement = Agreement::statistical(0, 0.995);

  StereoCost cost;
  VolumeSearch search;

  [[nodiscard]] Plan<Picks> plan(Size left, Size right) const;
  void on_host(HostContext& host, GreyImage::ConstView left, GreyImage::ConstView right,
               Picks::View picks) const;
  void on_device(DeviceContext& device, OnDevice<GreyImage> left, OnDevice<GreyImage> right,
                 OnDevice<Picks> picks) const;
};

/// Sub-pixel disparity and its confidence, which is 0 where the right image does not bear it out. Those
/// pixels are filled in.
struct CheckDisparity {
  static constexpr auto name = "check_disparity";
  static constexpr auto agreement = Agreement::bounded(1e-3);

  int first_disparity = 0;

  [[nodiscard]] static Plan<Image<float>, GreyImage> plan(Size picks);
  void on_host(HostContext& host, Picks::ConstView picks, ImageView<float> disparity,
               GreyImage::View confidence) const;
  void on_device(DeviceContext& device, OnDevice<Picks> picks, OnDevice<Image<float>> disparity,
                 OnDevice<GreyImage> confidence) const;
};

/// A median that pulls the disparity's edges to the image's.
struct MedianDisparity {
  static constexpr auto name = "median_disparity";
  static constexpr auto agreement = Agreement::statistical(1e-3, 0.999);

  [[nodiscard]] static Plan<Image<float>> plan(Size disparity, Size image);
  static void on_host(HostContext& host, ImageView<const float> from, GreyImage::ConstView image,
                      ImageView<float> to);
  static void on_device(DeviceContext& device, OnDevice<Image<float>> from, OnDevice<GreyImage> image,
                        OnDevice<Image<float>> to);
};

}  // namespace marey
