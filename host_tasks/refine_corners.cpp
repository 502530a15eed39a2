#include "cl_kernels/math/corners.h"
#include "host_tasks/motion.hpp"
#include "marey/parallel.hpp"

namespace marey::host {

template <>
void refine_corners<this_isa>(Grey image, ListView<const Corner> corners, ListView<Corner> refined) {
  refined.resize_like(corners);
  parallel_for(corners.size(), 64, [&](int begin, int end) {
    for (int i = begin; i < end; ++i) {
      refined[i] = math::refined_corner(corners[i], image.data, image.size.width, image.size.height);
    }
  });
}

}  // namespace marey::host
