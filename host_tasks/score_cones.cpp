#include "cl_kernels/math/cones.h"
#include "host_tasks/body.hpp"
#include "host_tasks/simd.hpp"

namespace marey::host {

using namespace math;

template <>
void project_cones<this_isa>(const float* spheres, int count, int parts, std::span<const Aim> aims,
                             float* cones) {
  const int stride = particle_stride(count);
  parallel_for(static_cast<int>(aims.size()) * parts, 8, [&](int begin, int end) {
    for (int cone = begin; cone < end; ++cone) {
      const Aim aim = aims[cone / parts];
      for (int first = 0, ball = 2 * (cone % parts); first < stride; first += lanes) {
        store_cone(cones + first, stride, cone, aimed_disc(&aim, load_sphere(spheres + first, stride, ball)),
                   aimed_disc(&aim, load_sphere(spheres + first, stride, ball + 1)));
      }
    }
  });
}

template <>
void score_cones<this_isa>(const float* cones, int count, int parts, int views, const uchar* cues, int sides,
                           float weight, const float* earlier_costs, float* costs) {
  const int stride = particle_stride(count);
  parallel_for(count, lanes, [&](int begin, int end) {
    for (int first = begin; first < end; first += lanes) {
      whole sum{};
      for (int cone = 0; cone < views * parts; ++cone) {
        const uchar* cue = cues + std::ptrdiff_t{cone / parts} * aimed_side * aimed_side;
        const ConeEnd a = load_cone_end(cones + first, stride, cone, 0);
        const ConeEnd b = load_cone_end(cones + first, stride, cone, 1);
        sum += sides == 1 ? silhouette_error(cue, a, b)
                          : edge_error(cue, a, b, -1.0f) + edge_error(cue, a, b, 1.0f);
      }
      store(costs + first, load(earlier_costs + first) + weight * to_real(sum));
    }
  });
}

}  // namespace marey::host
