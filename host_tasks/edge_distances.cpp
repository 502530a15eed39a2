#include "cl_kernels/math/cones.h"
#include "host_tasks/body.hpp"
#include "host_tasks/simd.hpp"

namespace marey::host {

using namespace math;

namespace {

constexpr uchar no_edge = edge_reach * edge_reach;
constexpr std::ptrdiff_t aimed_pitch = aimed_side;

/// The minimum over d of `from[x + d * step] + d * d`, for each x of a row.
MATH void spread_distances(const uchar* __restrict from, std::ptrdiff_t step, uchar* __restrict to) {
  for (int x = 0; x < aimed_pitch; ++x) {
    uchar nearest = no_edge;
    UNROLL for (int d = 1 - edge_reach; d < edge_reach; ++d) {
      nearest = std::min(nearest, static_cast<uchar>(from[x + d * step] + d * d));
    }
    to[x] = nearest;
  }
}

}  // namespace

template <>
void edge_distances<this_isa>(ImageView<const uchar> silhouettes, ImageView<const uchar> greys,
                              ImageView<uchar> distances) {
  parallel_for(silhouettes.size.height / aimed_side, 1, [&](int begin, int end) {
    constexpr int across_size = (aimed_side + 2 * edge_reach) * aimed_side;
    uchar* across = thread_scratch<uchar>(across_size);
    std::memset(across, no_edge, across_size);
    across += edge_reach * aimed_pitch;
    uchar edges[aimed_side + 2 * edge_reach];
    std::memset(edges, no_edge, sizeof edges);

    for (int view = begin; view < end; ++view) {
      for (int y = 1; y < aimed_pitch - 1; ++y) {
        const uchar* __restrict s = silhouettes.row(view * aimed_side + y);
        const uchar* __restrict g = greys.row(view * aimed_side + y);
        for (int x = 1; x < aimed_pitch - 1; ++x) {
          edges[edge_reach + x] = is_edge(s[x], s[x + 1], s[x + aimed_pitch], g[x + 1] - g[x - 1],
                                          g[x + aimed_pitch] - g[x - aimed_pitch])
                                      ? 0
                                      : no_edge;
        }
        spread_distances(edges + edge_reach, 1, across + y * aimed_pitch);
      }
      for (int y = 0; y < aimed_pitch; ++y) {
        const uchar* __restrict s = silhouettes.row(view * aimed_side + y);
        uchar* out = distances.row(view * aimed_side + y);
        spread_distances(across + y * aimed_pitch, aimed_pitch, out);
        for (int x = 0; x < aimed_pitch; ++x) out[x] = s[x] == unseen_pixel ? 0 : out[x];
      }
    }
  });
}

}  // namespace marey::host
