#include "cl_kernels/math/weigh_seeds.h"

#include "host_tasks/row_ring.hpp"
#include "host_tasks/seeds.hpp"

namespace marey::host {

using namespace math;

namespace {

/// The last five rows of one frame's seeds, as planes. Seeds beyond the grid have no consistency.
class SeedRows {
 public:
  SeedRows(ImageView<const uchar> image, ImageView<const SeedMatch> matches, SeedGrid grid, int frame)
      : image_(image),
        matches_(matches),
        grid_(grid),
        frame_(frame),
        ring_(planes, side, padded(grid.columns)) {
    ring_.clear();
  }

  void add_row(int row) const {
    float* to[planes];
    for (int plane = 0; plane < planes; ++plane) to[plane] = ring_.row(plane, row);
    if (row < 0 || row >= grid_.rows) {
      std::fill_n(to[consistency], grid_.columns, 0.0F);
      return;
    }
    const auto step = static_cast<float>(grid_.spacing);
    for (int column = 0; column < grid_.columns; ++column) {
      const AffineModel& flow = matches_(column, frame_ * grid_.rows + row).flow;
      const uchar* pixel = &image_(column * grid_.spacing, row * grid_.spacing);
      to[u][column] = flow.u.value;
      to[v][column] = flow.v.value;
      to[ux][column] = step * flow.u.x;
      to[uy][column] = step * flow.u.y;
      to[vx][column] = step * flow.v.x;
      to[vy][column] = step * flow.v.y;
      to[consistency][column] = seed_consistency(matches_.data, grid_, frame_, column, row);
      to[left_edges][column] = column > 0 ? edges_before(pixel, 1, grid_.spacing) : 0;
      to[upper_edges][column] = row > 0 ? edges_before(pixel, grid_.width, grid_.spacing) : 0;
    }
  }

  /// Once the rows to `row + seed_reach` are added.
  void weigh(int row, SampleSums* samples, GridLinks* links) const {
    const float* rows[side];
    for (int j = 0; j < side; ++j) rows[j] = ring_.row(0, row - seed_reach + j);
    const std::ptrdiff_t pitch = ring_.row(1, row) - ring_.row(0, row);
    for (int first = 0; first < grid_.columns; first += lanes) {
      const auto at = [&](Part plane, int i = 0, int j = 0) {
        return load(rows[seed_reach + j] + plane * pitch + first + i);
      };
      const SeedSlopes own{at(u), at(v), at(ux), at(uy), at(vx), at(vy)};
      real support{};
      UNROLL for (int j = -seed_reach; j <= seed_reach; ++j) {
        UNROLL for (int i = -seed_reach; i <= seed_reach; ++i) support +=
            seed_support(own, i, j, at(u, i, j), at(v, i, j), at(consistency, i, j));
      }
      const auto link = [&](Part edges, int i, int j) {
        return seed_link(at(edges), seed_misfit2(own, i, j, at(u, i, j), at(v, i, j)), at(consistency),
                         at(consistency, i, j));
      };
      const real weight = seed_weight(at(consistency), support);
      const real left = link(left_edges, -1, 0), upper = link(upper_edges, 0, -1);
      for (int lane = 0, column = first; lane < min(lanes, grid_.columns - first); ++lane, ++column) {
        samples[column] = seed_sample(matches_(column, frame_ * grid_.rows + row), weight[lane]);
        links[column] = {column > 0 ? left[lane] : 0, row > 0 ? upper[lane] : 0};
      }
    }
  }

 private:
  enum Part { u, v, ux, uy, vx, vy, consistency, left_edges, upper_edges, planes };
  static constexpr int side = 2 * seed_reach + 1;

  ImageView<const uchar> image_;
  ImageView<const SeedMatch> matches_;
  SeedGrid grid_;
  int frame_;
  RowRing<SeedRows> ring_;
};

}  // namespace

template <>
void weigh_seeds<this_isa>(ImagePair images, ImageView<const SeedMatch> matches, SeedGrid grid,
                           ImageView<SampleSums> samples, ImageView<GridLinks> links) {
  parallel_bands(grid.rows, 8, [&](int begin, int end) {
    for (int frame = 0; frame < samples.size.height / grid.rows; ++frame) {
      const SeedRows rows(frame == 0 ? images.first : images.second, matches, grid, frame);
      for (int front = begin - seed_reach; front < end + seed_reach; ++front) {
        rows.add_row(front);
        const int row = front - seed_reach;
        if (row >= begin)
          rows.weigh(row, samples.row(frame * grid.rows + row), links.row(frame * grid.rows + row));
      }
    }
  });
}

}  // namespace marey::host
