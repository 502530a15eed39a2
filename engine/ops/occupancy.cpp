#include "engine/ops/occupancy.hpp"

#include "engine/limits.hpp"
#include "engine/ops/binding.hpp"
#include "host_tasks/studio.hpp"

namespace marey::ops {

Plan<Voxels> FuseOccupancy::plan(const ImageSetShape& silhouettes, int cameras, NoShape /*place*/) const {
  require_range(name, "the number of cameras", cameras, 1, silhouettes.count());
  require_range(name, "the number of pixels", static_cast<double>(silhouettes.pixels()), 1, 2e9);
  for (const int count : counts) require_range(name, "the voxels along a side", count, 1, max_grid_side);
  const int voxels = counts[0] * counts[1] * counts[2];
  return {voxels,
          {voxels},
          Split::evenly(pieces(counts[2], brick_depth), std::size_t{brick_depth} * counts[0] * counts[1])};
}

void FuseOccupancy::on_host(HostContext& host, const GreySet::ConstView& silhouettes,
                            std::span<const Camera> cameras, const GridPlace& place,
                            Voxels::View grid) const {
  ON_BEST_ISA(host::occupancy, silhouettes.data, cameras, place, counts, host.range(), rule, grid.data());
}

void FuseOccupancy::on_device(DeviceContext& device, const OnDevice<GreySet>& silhouettes,
                              OnDevice<Array<Camera>> cameras, OnDevice<Record<GridPlace>> place,
                              OnDevice<Voxels> grid) const {
  const Range slabs = device.range();
  const auto [nx, ny, nz] = counts;
  const int views = cameras.shape, in_slab = pieces(nx, brick_side) * pieces(ny, brick_side);
  const auto blanks = device.scratch<uchar>(std::int64_t{in_slab} * slabs.end * views);
  const Program program = kernel_file("occupancy.cl");
  device.launch(
      program, "find_blank_bricks",
      Grid::in_any_groups({in_slab * slabs.size(), views}, {128, 1}).from({in_slab * slabs.begin, 0}),
      silhouettes, cameras, views, place, nx, ny, in_slab * slabs.end, blanks);
  device.launch(program, "occupancy",
                Grid::in_any_groups({nx, ny * slabs.size()}, {32, 4})
                    .from({0, ny * slabs.begin})
                    .costing(1000.0 * views),
                silhouettes, cameras, views, place, blanks, nx, ny, nz, slabs.end, rule, grid);
}

}  // namespace marey::ops
