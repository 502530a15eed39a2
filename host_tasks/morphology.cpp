#include "cl_kernels/math/bit_mask.h"
#include "host_tasks/motion.hpp"
#include "host_tasks/simd.hpp"

namespace marey::host {

using namespace math;

template <>
void morph<this_isa>(const uint* mask, MaskSize size, int radius, uint flip, uint* result) {
  parallel_for(size.height, 512, [&](int begin, int end) {
    // The rows lie end to end with an empty word between them, so that vectors run on from one into the next.
    const int pitch = size.words + 1, length = padded((end - begin) * pitch), halo = radius * pitch;
    uint* const rows = thread_scratch<uint>(2 * (length + halo + lanes));
    uint* const down = rows + length + 2 * halo + 1;
    std::fill(rows, down + length + 1, 0U);
    const uint last_bits = inside_bits(size, size.words - 1);
    const auto copy_row = [last_bits, words = size.words, inversion = flip](const uint* __restrict from,
                                                                            uint* __restrict to) {
      for (int column = 0; column < words; ++column) to[column] = from[column] ^ inversion;
      to[words - 1] &= last_bits;
    };
    for (int y = max(begin - radius, 0); y < min(end + radius, size.height); ++y)
      copy_row(mask + y * size.words, rows + (y - begin) * pitch + halo);

    for (int at = 0; at < length; at += lanes) {
      word any{};
      for (int below = 0; below <= 2 * halo; below += pitch) any |= load_as<word>(rows + at + below);
      store(reinterpret_cast<float*>(down + at), real_of_bits(any));
    }
    for (int at = 0; at < length; at += lanes) {
      const word spread = dilate_along_row(load_as<word>(down + at - 1), load_as<word>(down + at),
                                           load_as<word>(down + at + 1), radius);
      store(reinterpret_cast<float*>(rows + at), real_of_bits(spread));
    }
    for (int y = begin; y < end; ++y) copy_row(rows + (y - begin) * pitch, result + y * size.words);
  });
}

}  // namespace marey::host
