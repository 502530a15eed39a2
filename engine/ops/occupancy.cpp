#include "engine/ops/occupancy.hpp"

#include "engine/limits.hpp"
#include "engine/ops/binding.hpp"
#include "host_tasks/studio.hpp"

namespace marey {

Plan<Voxels> FuseOccupancy::plan(const ImageSetShape& silhouettes, int cameras, NoShape /*place*/) const {
  require_range(name, "the number of cameras", cameras, 1, silhouettes.count());
  require_range(name, "the number of pixels", static_cast<double>(silhouettes.pixels()), 1, 2e9);
  for (const int count : counts) require_range(name, "the voxels along a side", count, 1, most_grid_side);
  const int voxels = counts[0] * counts[1] * counts[2];
  return {voxels, {voxels}};
}

void FuseOccupancy::on_host(HostContext& /*host*/, const GreySet::ConstView& silhouettes,
                            std::span<const Camera> cameras, const GridPlace& place,
                            Voxels::View grid) const {
  ON_BEST_ISA(host::occupancy, silhouettes.data, cameras, place, counts, rule, grid.data());
}

void FuseOccupancy::on_device(DeviceContext& device, const OnDevice<GreySet>& silhouettes,
                              OnDevice<Array<Camera>> cameras, OnDevice<Record<GridPlace>> place,
                              OnDevice<Voxels> grid) const {
  constexpr int depth = 4;
  const Size groups{pieces(counts[0], 32), pieces(counts[1], 4) * pieces(counts[2], depth)};
  device.launch(kernel_file("occupancy.cl", {{"DEPTH", depth}}), "occupancy", {groups, {32, 4}}, silhouettes,
                cameras, cameras.shape, place, counts[0], counts[1], counts[2], rule, grid);
}

}  // namespace marey
