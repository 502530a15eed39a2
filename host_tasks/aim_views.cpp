#include "cl_kernels/math/spans.h"
#include "host_tasks/body.hpp"
#include "host_tasks/simd.hpp"

namespace marey::host {

using namespace math;

template <>
void aim_views<this_isa>(const uchar* images, std::span<const Camera> cameras, const BodyState& state,
                         std::array<float, 3> up, ImageView<uchar> aimed, Aim* aims) {
  const int rows = aimed.size.height / static_cast<int>(cameras.size());
  parallel_for(aimed.size.height, 16, [&](int begin, int end) {
    for (int i = begin; i < end; ++i) {
      const Camera camera = cameras[i / rows];  // A copy, which the stores below cannot alias.
      const AimAxes axes = aim_axes(&camera, &state, SHARED_VEC3(up));
      if (i % rows == 0) aims[i / rows] = aim_of(&camera, axes);
      const real y = splat(row_position(i % rows, rows));
      for (int x = 0; x < aimed_side; x += lanes) {
        store_bytes(&aimed(x, i), aimed_pixel(&camera, axes, images, to_real(lane_indices(x)) + 0.5f, y),
                    lanes);
      }
    }
  });
}

}  // namespace marey::host
