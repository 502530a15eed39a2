// The parallel parts of finding the map between two images. `add_registration` has the serial ones.
#pragma once

#include "cl_kernels/math/image_map.h"
#include "engine/limits.hpp"
#include "engine/ops/binding.hpp"
#include "host_tasks/features.hpp"

namespace marey::ops {

/// How well the mutual matches support each of the hypotheses that `math::map_hypothesis` makes.
struct VoteOnMaps {
  static constexpr auto name = "map_votes";
  static constexpr auto agreement = Agreement::statistical(64, 0.9);
  static constexpr int voting_group = 64;

  CameraFit fit;  ///< The maps are affine unless it is projective.
  int hypotheses = 8192;

  [[nodiscard]] Plan<Array<int>> plan(Capacity /*matches*/, Capacity /*from*/, Capacity /*to*/) const {
    require_range(name, "the number of hypotheses", hypotheses, 1, 1 << 20);
    return {hypotheses, {pieces(hypotheses, voting_group) * voting_group}};
  }

  void on_host(HostContext& /*host*/, FeatureMatches::ConstView matches, Keypoints::ConstView from,
               Keypoints::ConstView to, std::span<int> votes) const {
    ON_BEST_ISA(host::vote_on_maps, matches, from, to, fit, votes);
  }

  void on_device(DeviceContext& device, OnDevice<FeatureMatches> matches, OnDevice<Keypoints> from,
                 OnDevice<Keypoints> to, OnDevice<Array<int>> votes) const {
    device.launch(kernel_file("map_votes.cl"), "vote_on_maps",
                  Grid::covering(votes.shape, voting_group).costing(60 * math::max_voters), matches, from, to,
                  fit, votes);
  }
};

/// One step of Lucas-Kanade for each tile of the first image, against the second under a map.
struct MeasureShifts {
  static constexpr auto name = "tile_shifts";
  static constexpr auto agreement = Agreement::statistical(0.01, 0.99);

  [[nodiscard]] static Plan<Image<TileShift>> plan(Size first, Size /*second*/, NoShape /*map*/) {
    require_range(name, "the shorter side", std::min(first.width, first.height), math::shift_tile + 2,
                  max_image_side);
    return {first.area(), {{(first.width - 2) / math::shift_tile, (first.height - 2) / math::shift_tile}}};
  }

  static void on_host(HostContext& /*host*/, GreyImage::ConstView first, GreyImage::ConstView second,
                      const Homography& map, ImageView<TileShift> shifts) {
    ON_BEST_ISA(host::measure_shifts, first, second, map, shifts);
  }

  static void on_device(DeviceContext& device, OnDevice<GreyImage> first, OnDevice<GreyImage> second,
                        OnDevice<Record<Homography>> map, OnDevice<Image<TileShift>> shifts) {
    device.launch(kernel_file("tile_shifts.cl"), "measure_shifts", {shifts.shape, {64, 1}}, first,
                  first.shape, second, second.shape, map, shifts.shape.width, shifts);
  }
};

}  // namespace marey::ops
