#pragma once

#include "engine/images.hpp"
#include "engine/ops/volume.hpp"

namespace marey::ops {

/// The best plane for each pixel of the first view, by correlation with the others. The cameras are given in
/// the frame of the first.
struct SweepPlanes {
  static constexpr auto name = "sweep";
  /// For each field of a `Pick`: the plane itself must be the same, and rounding can move a cost by 1.
  static constexpr auto within_one = Agreement::statistical(1, 0.99);
  static constexpr std::array agreement{
      Agreement::statistical(0, 0.99), within_one, within_one, within_one, within_one, within_one};

  Sweep sweep;
  int radius;
  VolumeSearch search;

  [[nodiscard]] Plan<Picks> plan(const ImageSetShape& views, int cameras) const;
  void on_host(HostContext& host, GreySet::ConstView views, std::span<const Camera> cameras,
               Picks::View picks) const;
  void on_device(DeviceContext& device, OnDevice<GreySet> views, OnDevice<Array<Camera>> cameras,
                 OnDevice<Picks> picks) const;
};

/// Depth along the first camera's axis, and its confidence.
struct DepthOfPicks {
  static constexpr auto name = "depth";
  static constexpr auto agreement = Agreement::bounded(1e-3);

  DepthRule rule;

  [[nodiscard]] Plan<Image<float>, GreyImage> plan(Size picks, const ImageSetShape& views) const;
  void on_host(HostContext& host, Picks::ConstView picks, GreySet::ConstView views, ImageView<float> depth,
               GreyImage::View confidence) const;
  void on_device(DeviceContext& device, OnDevice<Picks> picks, OnDevice<GreySet> views,
                 OnDevice<Image<float>> depth, OnDevice<GreyImage> confidence) const;
};

}  // namespace marey::ops
