#include "cl_kernels/math/skeleton.h"
#include "host_tasks/body.hpp"
#include "host_tasks/simd.hpp"

namespace marey::host {

using namespace math;

template <>
void project_skeleton<this_isa>(const float* spheres, int parts, bool cuboids,
                                std::span<const Camera> cameras, DrawnPart* drawn) {
  for (const Camera& camera : cameras) {
    for (int part = 0; part < parts; ++part) *drawn++ = drawn_part(&camera, spheres, parts, cuboids, part);
  }
}

}  // namespace marey::host
