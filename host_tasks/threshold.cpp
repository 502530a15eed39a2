// A mask has at most a few hundred rows, which take less time than waking a second thread.
#include "cl_kernels/math/bit_mask.h"
#include "host_tasks/motion.hpp"
#include "host_tasks/simd.hpp"

namespace marey::host {

using namespace math;

template <>
void pack_mask<this_isa>(Grey image, MaskSize size, int level, uint* mask) {
  for (int row = 0; row < size.height; ++row) {
    for (int column = 0; column < size.words; ++column) {
      uint bits = 0;
      for (int bit = 0; bit < 32; bit += lanes)
        bits |= true_lanes(load(&image(32 * column + bit, row)) > to_real(level)) << bit;
      *mask++ = bits & inside_bits(size, column);
    }
  }
}

}  // namespace marey::host
