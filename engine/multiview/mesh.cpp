#include "engine/multiview/mesh.hpp"

namespace marey::multiview {
namespace {

constexpr float half_occupied = 127.5F;

/// The eight voxels around a cell. Bit 0 of a corner is its x, bit 1 its y and bit 2 its z.
using Cell = std::array<std::uint8_t, 8>;

bool is_inside(std::uint8_t voxel) { return voxel > 127; }

/// The mean of the points where the surface crosses the cell's edges, from its corner 0.
Vec3 vertex_in(const Cell& cell) {
  Vec3 sum{};
  float crossings = 0;
  for (int edge = 0; edge < 24; ++edge) {
    const int from = edge / 3, axis = edge % 3, to = from | 1 << axis;
    if (is_inside(cell[from]) == is_inside(cell[to])) continue;
    for (int i = 0; i < 3; ++i) sum[i] += static_cast<float>(from >> i & 1);
    sum[axis] += (half_occupied - static_cast<float>(cell[from])) / static_cast<float>(cell[to] - cell[from]);
    ++crossings;
  }
  return {sum[0] / crossings, sum[1] / crossings, sum[2] / crossings};
}

/// Goes through the cells a slice at a time, with a rim of empty voxels around the grid.
class SurfaceNets {
 public:
  SurfaceNets(GridCounts counts, const GridPlace& place)
      : counts_(counts),
        place_(place),
        width_(counts[0] + 2),
        area_(width_ * (counts[1] + 2)),
        voxels_(2 * area_),
        vertex_of_(2 * area_) {}

  Mesh trace(std::span<const std::uint8_t> grid) {
    const auto [nx, ny, nz] = counts_;
    for (int z = 0; z <= nz; ++z) {
      std::copy_n(&voxels_[area_], area_, voxels_.begin());
      std::copy_n(&vertex_of_[area_], area_, vertex_of_.begin());
      std::fill_n(&voxels_[area_], area_, 0);
      for (int y = 0; y < ny && z < nz; ++y)
        std::copy_n(&grid[(z * ny + y) * nx], nx, &voxels_[area_ + (y + 1) * width_ + 1]);
      for (int y = 0; y <= ny; ++y) trace_row(y, z);
    }
    return std::move(mesh_);
  }

 private:
  void trace_row(int y, int z) {
    const std::uint8_t* row = &voxels_[y * width_];
    std::uint8_t any = 0;
    for (int i = 0; i < 2 * width_; ++i) any |= row[i] | row[area_ + i];
    for (int x = 0; x <= counts_[0] && is_inside(any); ++x) {
      Cell cell{};
      for (int corner = 0; corner < 8; ++corner)
        cell[corner] = row[x + (corner & 1) + (corner >> 1 & 1) * width_ + (corner >> 2) * area_];
      if (std::ranges::count_if(cell, is_inside) % 8 != 0) add_cell(cell, {x, y, z});
    }
  }

  void add_cell(const Cell& cell, std::array<int, 3> at) {
    Vec3 vertex = vertex_in(cell);
    for (int i = 0; i < 3; ++i)
      vertex[i] = place_.first[i] + place_.spacing * (static_cast<float>(at[i] - 1) + vertex[i]);
    int* own = &vertex_of_[area_ + at[1] * width_ + at[0]];
    *own = static_cast<int>(mesh_.vertices.size());
    mesh_.vertices.push_back(vertex);

    // Each crossed edge at corner 0 joins this cell's vertex and those of the three earlier cells around it.
    const std::array strides{1, width_, area_};
    for (int axis = 0; axis < 3; ++axis) {
      if (is_inside(cell[0]) == is_inside(cell[1 << axis])) continue;
      int u = strides[(axis + 1) % 3], v = strides[(axis + 2) % 3];
      if (!is_inside(cell[0])) std::swap(u, v);
      mesh_.triangles.push_back({*own, own[-u], own[-u - v]});
      mesh_.triangles.push_back({*own, own[-u - v], own[-v]});
    }
  }

  GridCounts counts_;
  GridPlace place_;
  int width_, area_;
  std::vector<std::uint8_t> voxels_;  ///< Two slices.
  std::vector<int> vertex_of_;        ///< Each cell of the last slice and of this one.
  Mesh mesh_;
};

}  // namespace

Mesh surface_of(std::span<const std::uint8_t> grid, GridCounts counts, const GridPlace& place) {
  return SurfaceNets(counts, place).trace(grid);
}

}  // namespace marey::multiview
