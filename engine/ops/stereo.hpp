#pragma once

#include "engine/ops/volume.hpp"

namespace marey::ops {

/// Brings the right image of a pair into line with the left one's rows, by cubic interpolation. The border
/// repeats. An offset of zero gives an exact copy.
struct AlignRows {
  static constexpr auto name = "align_rows";
  static constexpr auto agreement = Agreement::bounded(1);

  [[nodiscard]] static Plan<GreyImage> plan(Size image, NoShape /*offset*/) {
    return {image.area(), {image}};
  }
  static void on_host(HostContext& host, GreyImage::ConstView image, const RowOffset& offset,
                      GreyImage::View aligned);
  static void on_device(DeviceContext& device, OnDevice<GreyImage> image, OnDevice<Record<RowOffset>> offset,
                        OnDevice<GreyImage> aligned);
};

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

/// Sub-pixel disparity and its confidence, which is 0 where the left-right check fails. Those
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

/// The best disparity for each whole block of 8x8 pixels of the left image, by the signs of its gradients. It
/// takes the disparity of a shrunken copy of the pair, and searches the whole range only where that does not
/// fit. So it cheaply finds what is too small to show in the copy.
struct MatchBlocks {
  static constexpr auto name = "match_blocks";
  static constexpr auto agreement = Agreement::exact();

  int min_disparity = 0;
  int max_disparity = 0;

  [[nodiscard]] Plan<Image<BlockMatch>> plan(Size left, Size right, Size coarse) const;
  void on_host(HostContext& host, GreyImage::ConstView left, GreyImage::ConstView right,
               ImageView<const float> coarse, ImageView<BlockMatch> matches) const;
  void on_device(DeviceContext& device, OnDevice<GreyImage> left, OnDevice<GreyImage> right,
                 OnDevice<Image<float>> coarse, OnDevice<Image<BlockMatch>> matches) const;

 private:
  [[nodiscard]] BlockSearch search(Size image, Size coarse) const;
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

}  // namespace marey::ops
