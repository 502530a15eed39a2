#pragma once

#include "engine/images.hpp"
#include "engine/ops/volume.hpp"

namespace marey {

/// The best plane for each pixel of the first view, by correlation with the others. The cameras are given in
/// the frame of the first.
struct SweepPlanes {
  static constexpr auto name = "sweep";
  static constexpr auto agreement = Agreement::statistical(8, 0.99);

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

}  // namespace marey
