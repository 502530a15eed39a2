#include "cl_kernels/math/occupancy.h"

#include "host_tasks/simd.hpp"
#include "host_tasks/studio.hpp"

namespace marey::host {

using namespace math;

template <>
void occupancy<this_isa>(const uchar* silhouettes, std::span<const Camera> cameras, GridPlace place,
                         std::array<int, 3> counts, Range layers, FusionRule rule, uchar* grid) {
  const int nx = counts[0], ny = counts[1], views = static_cast<int>(cameras.size());
  const int vectors = padded(nx) / lanes;
  parallel_for(Range{ny * layers.begin, ny * layers.end}, 16, [&](int begin, int end) {
    // A row at a time and view by view, so that neighbouring vectors' long chains of steps overlap.
    Fusion* fusions = thread_scratch<Fusion>(vectors);
    for (int row = begin; row < end; ++row) {
      std::fill_n(fusions, vectors, no_views(rule));
      const Vec3 first = voxel_centre(place, real{}, splat(to_real(row % ny)), splat(to_real(row / ny)));
      for (const Camera& camera : cameras) {
        const Vec3 origin = camera_point(&camera, first);
        const Vec3 step = camera_direction(&camera, vec3(splat(place.spacing), real{}, real{}));
        for (int i = 0; i < vectors; ++i) {
          if (true_lanes(~is_carved(fusions[i], rule)) == 0) continue;
          fusions[i] = with_view(fusions[i], rule, &camera, silhouettes,
                                 plus(origin, times(step, to_real(counting_from(i * lanes)))));
        }
      }
      for (int x = 0; x < nx; x += lanes)
        store_bytes(grid + std::ptrdiff_t{row} * nx + x, occupancy_byte(fusions[x / lanes], rule, views),
                    nx - x);
    }
  });
}

}  // namespace marey::host
