#pragma once

#include "cl_kernels/records/studio.h"
#include "engine/images.hpp"
#include "marey/operation.hpp"

namespace marey::ops {

/// The probability that each voxel is occupied, from 0 to 255.
struct FuseOccupancy {
  static constexpr auto name = "occupancy";
  static constexpr auto agreement = Agreement::statistical(1, 0.999);

  GridCounts counts{};
  FusionRule rule{};

  [[nodiscard]] Plan<Voxels> plan(const ImageSetShape& silhouettes, int cameras, NoShape place) const;
  void on_host(HostContext& host, const GreySet::ConstView& silhouettes, std::span<const Camera> cameras,
               const GridPlace& place, Voxels::View grid) const;
  void on_device(DeviceContext& device, const OnDevice<GreySet>& silhouettes, OnDevice<Array<Camera>> cameras,
                 OnDevice<Record<GridPlace>> place, OnDevice<Voxels> grid) const;
};

}  // namespace marey::ops
