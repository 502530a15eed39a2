#include "cl_kernels/math/flow_evidence.h"

#include "host_tasks/moving_objects.hpp"
#include "host_tasks/simd.hpp"

namespace marey::host {

using namespace math;

template <>
void weigh_by_flow<this_isa>(ImagePair frames, const CameraMotion& camera, const CameraMotion& earlier_camera,
                             Field field, const uchar* differences, const uchar* carried,
                             ImageView<uchar> evidence) {
  if (camera.status == camera_unknown) {
    std::memset(evidence.data, 0, evidence.size.area());
    return;
  }
  parallel_for(evidence.size.height, 16, [&](int begin, int end) {
    const auto [width, height] = evidence.size;
    const Homography warp = previous_from_current(camera, field.layout.level);
    for (int y = begin; y < end; ++y) {
      for (int x = 0; x < width; x += lanes) {
        const real xs = to_real(lane_indices(x)), ys = splat(to_real(y));
        const Shift flow{load(field.row(0, y) + x), load(field.row(1, y) + x)};
        store_bytes(&evidence(x, y),
                    flow_evidence(frames.second.data, carried, width, height, load(&frames.first(x, y)),
                                  load(differences + y * width + x), flow, warp_point(warp, xs, ys), xs, ys,
                                  camera.gain, fresh_share(earlier_camera)),
                    width - x);
      }
    }
  });
}

}  // namespace marey::host
