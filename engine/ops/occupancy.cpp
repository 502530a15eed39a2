#include "engine/ops/occupancy.hpp"

#include "engine/limits.hpp"
#include "engine/ops/binding.hpp"
#include "host_tasks/studio.hpp"

namespace marey {
namespace {

/// Layers of voxels in one piece of a split, and in one work-item.
constexpr int slab_depth = 4;

}  // namespace

Plan<Voxels> FuseOccupancy::plan(const ImageSetShape& silhouettes, int cameras, NoShape /*place*/) const {
  require_range(name, "the number of cameras", cameras, 1, silhouettes.count());
  require_range(name, "the number of pixels", static_cast<double>(silhouettes.pixels()), 1, 2e9);
  for (const int count : counts) require_range(name, "the voxels along a side", count, 1, most_grid_side);
  const int voxels = counts[0] * counts[1] * counts[2];
  return {voxels,
          {voxels},
          Split::evenly(pieces(counts[2], slab_depth), std::size_t{slab_depth} * counts[0] * counts[1])};
}

void FuseOccupancy::on_host(HostContext& host, const GreySet::ConstView& silhouettes,
                            std::span<const Camera> cameras, const GridPlace& place,
                            Voxels::View grid) const {
  const Range layers{host.range().begin * slab_depth, std::min(host.range().end * slab_depth, counts[2])};
  ON_BEST_ISA(host::occupancy, silhouettes.data, cameras, place, counts, layers, rule, grid.data());
}

void FuseOccupancy::on_device(DeviceContext& device, const OnDevice<GreySet>& silhouettes,
                              OnDevice<Array<Camera>> cameras, OnDevice<Record<GridPlace>> place,
                              OnDevice<Voxels> grid) const {
  const Range slabs = device.range();
  device.launch(
      kernel_file("occupancy.cl", {{"DEPTH", slab_depth}}), "occupancy",
      Grid::in_any_groups({counts[0], counts[1] * slabs.size()}, {32, 4}).from({0, counts[1] * slabs.begin}),
      silhouettes, cameras, cameras.shape, place, counts[0], counts[1], counts[2], rule, grid);
}

}  // namespace marey
