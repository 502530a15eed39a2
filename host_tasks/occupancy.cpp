#include "cl_kernels/math/occupancy.h"

#include "host_tasks/simd.hpp"
#include "host_tasks/studio.hpp"

namespace marey::host {

using namespace math;

namespace {

/// Counts, for a row of bricks, the views in which each is blank, until there are enough.
void count_blank_views(const uchar* silhouettes, std::span<const Camera> cameras, GridPlace place, int y,
                       int z, int enough, std::span<int> counts) {
  for (int first = 0; first < std::ssize(counts); first += lanes) {
    const auto some = counts.subspan(first, min(lanes, static_cast<int>(counts.size()) - first));
    for (const Camera& camera : cameras) {
      if (std::ranges::min(some) >= enough) break;
      const BrickBox box = brick_box(&camera, place, to_real(lane_indices(first) * int{brick_side}),
                                     splat(to_real(y)), splat(to_real(z)));
      for (int i = 0; i < std::ssize(some); ++i) {
        if (some[i] < enough)
          some[i] += is_blank(reinterpret_cast<const ulong*>(silhouettes), &camera, box.left[i], box.top[i],
                              box.right[i], box.bottom[i]);
      }
    }
  }
}

/// The outer loop is over views, so that the long dependency chains of neighbouring vectors overlap.
void fuse_row(const uchar* silhouettes, std::span<const Camera> cameras, GridPlace place, int y, int z,
              FusionRule rule, std::span<Fusion> fusions) {
  const Vec3 first = voxel_centre(place, real{}, splat(to_real(y)), splat(to_real(z)));
  for (const Camera& camera : cameras) {
    const Vec3 origin = camera_point(&camera, first);
    const Vec3 step = camera_direction(&camera, vec3(splat(place.spacing), real{}, real{}));
    for (int i = 0; i < std::ssize(fusions); ++i) {
      if (true_lanes(~is_carved(fusions[i], rule)) == 0) continue;
      fusions[i] = with_view(fusions[i], rule, &camera, silhouettes,
                             plus(origin, times(step, to_real(lane_indices(i * lanes)))));
    }
  }
}

}  // namespace

template <>
void occupancy<this_isa>(const uchar* silhouettes, std::span<const Camera> cameras, GridPlace place,
                         std::array<int, 3> counts, Range slabs, FusionRule rule, uchar* grid) {
  const int nx = counts[0], ny = counts[1], nz = counts[2], views = static_cast<int>(cameras.size());
  const int vectors = padded(nx) / lanes, in_slab = pieces(ny, brick_side), enough = views_that_carve(rule);
  parallel_for(Range{in_slab * slabs.begin, in_slab * slabs.end}, 1, [&](int begin, int end) {
    Fusion* const fresh = thread_scratch<Fusion>(2 * vectors);
    const std::span fusions(fresh + vectors, vectors);
    const std::span blank_views(thread_scratch<int>(padded(nx)), pieces(padded(nx), brick_side));
    for (int bricks = begin; bricks < end; ++bricks) {
      const int top = bricks % in_slab * brick_side, front = bricks / in_slab * brick_depth;
      std::ranges::fill(blank_views, 0);
      count_blank_views(silhouettes, cameras, place, top, front, enough, blank_views);
      for (int i = 0; i < vectors; ++i) {
        const whole carved =
            gather_whole(blank_views.data(), lane_indices(i * lanes) / int{brick_side}) >= enough;
        fresh[i] = {carved ? real{} : no_views(rule).support, carved ? splat(to_real(enough)) : real{}};
      }

      const bool is_empty = std::ranges::min(blank_views) >= enough;
      for (int z = front; z < min(front + brick_depth, nz); ++z) {
        for (int y = top; y < min(top + brick_side, ny); ++y) {
          uchar* row = grid + (std::ptrdiff_t{z} * ny + y) * nx;
          std::fill_n(row, nx, 0);
          if (is_empty) continue;
          std::copy_n(fresh, vectors, fusions.begin());
          fuse_row(silhouettes, cameras, place, y, z, rule, fusions);
          for (int x = 0; x < nx; x += lanes)
            store_bytes(row + x, occupancy_byte(fusions[x / lanes], rule, views), nx - x);
        }
      }
    }
  });
}

}  // namespace marey::host
