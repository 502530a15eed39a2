#include "cl_kernels/math/pyramid.h"

#include "host_tasks/byte_vectors.hpp"
#include "host_tasks/motion.hpp"

namespace marey::host {

using namespace math;

namespace {

constexpr int short_lanes = byte_lanes / 2;

MATH ShortVector binomial_sum(const ShortVector* five) {
  return five[0] + five[4] + 4 * (five[1] + five[3]) + 6 * five[2];
}

}  // namespace

/// Even and odd columns are kept apart, so that halving needs no shuffles. All sums fit 16 bits.
template <>
void halve<this_isa>(Grey from, ImageView<uchar> to, uchar* copy) {
  parallel_for(to.size.height, max((1 << 15) / to.size.width, 1), [=](int begin, int end) {
    const int width = from.size.width, half_width = to.size.width, pitch = half_width + 3 * short_lanes;
    auto* const even = thread_scratch<std::uint16_t>(2 * pitch) + short_lanes;
    auto* const odd = even + pitch;
    const auto column = [=](int x) -> std::uint16_t& { return x % 2 == 0 ? even[x >> 1] : odd[x >> 1]; };
    for (int y = begin; y < end; ++y) {
      const uchar* rows[5];
      for (int i = 0; i < 5; ++i) rows[i] = from.row(mirror(2 * y - 2 + i, from.size.height));
      for (int x = 0; x < width; x += byte_lanes) {
        ShortVector evens[5], odds[5];
        UNROLL for (int i = 0; i < 5; ++i) {
          evens[i] = even_bytes(load_as<ByteVector>(rows[i] + x));
          odds[i] = odd_bytes(load_as<ByteVector>(rows[i] + x));
        }
        store_vector(even + x / 2, binomial_sum(evens));
        store_vector(odd + x / 2, binomial_sum(odds));
      }
      for (const int x : {-2, -1, width, width + 1}) column(x) = column(mirror(x, width));
      for (int row = 2 * y; copy != nullptr && row < min(2 * y + 2, from.size.height); ++row)
        std::memcpy(copy + std::ptrdiff_t{row} * width, from.row(row), width);

      uchar* const out = to.row(y);
      for (int x = 0; x < half_width; x += short_lanes) {
        using Bytes = uchar __attribute__((vector_size(short_lanes)));
        ShortVector five[5];
        UNROLL for (int i = 0; i < 5; ++i) five[i] =
            load_as<ShortVector>((i % 2 == 0 ? even : odd) + x - 1 + i / 2);
        const Bytes halved = __builtin_convertvector((binomial_sum(five) + 128) >> 8, Bytes);
        if (x + short_lanes <= half_width) {
          store_vector(out + x, halved);
        } else {
          std::memcpy(out + x, &halved, half_width - x);
        }
      }
    }
  });
}

}  // namespace marey::host
