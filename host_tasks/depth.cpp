#include "cl_kernels/math/depth.h"

#include "host_tasks/simd.hpp"
#include "host_tasks/volume.hpp"

namespace marey::host {

using namespace math;

template <>
void depth_of_picks<this_isa>(ImageView<const Pick> picks, ImageView<const uchar> image, DepthRule rule,
                              ImageView<float> depth, ImageView<uchar> confidence) {
  parallel_for(picks.size.height, 8, [=](int begin, int end) {
    for (int y = begin; y < end; ++y) {
      for (int x = 0; x < picks.size.width; ++x) {
        const Depth own = depth_at(picks.data, image(x, y), picks.size.width, picks.size.height, x, y, rule);
        depth(x, y) = own.depth;
        confidence(x, y) = own.confidence;
      }
    }
  });
}

}  // namespace marey::host
