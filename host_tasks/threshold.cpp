// A mask has at most a few hundred rows, which take less time than waking a second thread.
#include "cl_kernels/math/threshold.h"

#include "cl_kernels/math/bit_mask.h"
#include "host_tasks/motion.hpp"
#include "host_tasks/simd.hpp"

namespace marey::host {

using namespace math;

template <>
void threshold<this_isa>(Grey evidence, MaskSize size, int min_threshold, uint* weak, uint* strong) {
  const int count = size.width * size.height;
  uint sum = 0;
  for (int i = 0; i < count; ++i) sum += std::min<uchar>(evidence.data[i], evidence_cap);
  const int level = evidence_threshold(sum, count, min_threshold);

  for (int row = 0; row < size.height; ++row) {
    for (int column = 0; column < size.words; ++column) {
      uint weak_bits = 0;
      uint strong_bits = 0;
      for (int bit = 0; bit < 32; bit += lanes) {
        const real values = load(&evidence(32 * column + bit, row));
        weak_bits |= true_lanes(values > to_real(level)) << bit;
        strong_bits |= true_lanes(values > to_real(strong_threshold(level))) << bit;
      }
      *weak++ = weak_bits & inside_bits(size, column);
      *strong++ = strong_bits & inside_bits(size, column);
    }
  }
}

}  // namespace marey::host
