// The parallel parts of finding the map between two images. engine/features/map_fit.hpp has the serial ones.
#pragma once

#include "host_tasks/features.hpp"

namespace marey::ops {

/// How well the mutual matches support each of the hypotheses that `math::map_hypothesis` makes.
struct VoteOnMaps {
  static constexpr auto name = "map_votes";
  static constexpr auto agreement = Agreement::statistical(64, 0.9);

  CameraFit fit;  ///< The maps are affine unless it is projective.
  int hypotheses = 8192;

  [[nodiscard]] Plan<Array<int>> plan(Capacity matches, Capacity from, Capacity to) const;
  void on_host(HostContext& host, FeatureMatches::ConstView matches, Keypoints::ConstView from,
               Keypoints::ConstView to, std::span<int> votes) const;
  void on_device(DeviceContext& device, OnDevice<FeatureMatches> matches, OnDevice<Keypoints> from,
                 OnDevice<Keypoints> to, OnDevice<Array<int>> votes) const;
};

/// One step of Lucas-Kanade for each tile of the first image, against the second under a map.
struct MeasureShifts {
  static constexpr auto name = "tile_shifts";
  static constexpr auto agreement = Agreement::statistical(0.01, 0.99);

  [[nodiscard]] static Plan<Image<TileShift>> plan(Size first, Size second, NoShape map);
  static void on_host(HostContext& host, GreyImage::ConstView first, GreyImage::ConstView second,
                      const Homography& map, ImageView<TileShift> shifts);
  static void on_device(DeviceContext& device, OnDevice<GreyImage> first, OnDevice<GreyImage> second,
                        OnDevice<Record<Homography>> map, OnDevice<Image<TileShift>> shifts);
};

}  // namespace marey::ops
