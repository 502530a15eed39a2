#include "cl_kernels/math/arm_edges.h"
#include "host_tasks/body.hpp"
#include "host_tasks/simd.hpp"

namespace marey::host {

using namespace math;

template <>
void score_arm_edges<this_isa>(const BodyModel& model, const float* spheres, int count,
                               std::span<const Camera> cameras, const uchar* colours,
                               const float* earlier_costs, float* costs) {
  const int stride = particle_stride(count);
  parallel_for(count, 32, [&](int begin, int end) {
    for (int first = begin; first < end; first += lanes) {
      real sum{};
      for (const Camera& camera : cameras) {
        ProjectedPart trunk[trunk_parts];
        for (int k = 0; k < trunk_parts; ++k)
          trunk[k] = project_part(&camera, spheres + first, stride, model.trunk[k]);
        for (const auto& arm : model.arms) {
          for (const int index : arm) {
            const ProjectedPart part = project_part(&camera, spheres + first, stride, index);
            whole overlaps{};
            for (const ProjectedPart& of_trunk : trunk) overlaps |= overlaps_with(part, of_trunk);
            sum += arm_edge_cost(&camera, colours, part, overlaps);
          }
        }
      }
      store(costs + first,
            load(earlier_costs + first) + arm_edge_weight(static_cast<int>(cameras.size())) * sum);
    }
  });
}

}  // namespace marey::host
