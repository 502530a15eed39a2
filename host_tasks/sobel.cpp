#include "cl_kernels/math/neighbours.h"
#include "host_tasks/filters.hpp"
#include "host_tasks/simd.hpp"

namespace marey::host {

using namespace math;

template <>
void sobel<this_isa>(Source from, ImageView<Gradient> to) {
  parallel_for(from.size.height, 32, [&](int begin, int end) {
    const auto [width, height] = from.size;
    for (int y = begin; y < end; ++y) {
      const uchar *upper = from.at(0, mirror(y - 1, height)), *own = from.at(0, y),
                  *lower = from.at(0, mirror(y + 1, height));
      const auto between = [=](int left, int x, int right) {
        const int pixels[9] = {upper[left], upper[x],    upper[right], own[left],   own[x],
                               own[right],  lower[left], lower[x],     lower[right]};
        return sobel_of(pixels);
      };
      // The compiler does this in 16-bit lanes, which hold twice as many pixels as ours.
      Gradient* __restrict out = to.row(y);
      for (int x = 1, last = width - 1; x < last; ++x) {
        const Gradient gradient = between(x - 1, x, x + 1);
        out[x].x = gradient.x;
        out[x].y = gradient.y;
      }
      for (const int x : {0, width - 1}) out[x] = between(mirror(x - 1, width), x, mirror(x + 1, width));
    }
  });
}

template <>
void gradient_bytes<this_isa>(ImageView<const Gradient> from, int part, Target to) {
  parallel_for(static_cast<int>(from.size.area()), 1 << 16,
               [in = from.data, part, out = to.data](int begin, int end) {
                 for (int i = begin; i < end; i += lanes)
                   store_bytes(out + i, gradient_byte(load_as<whole>(in + i), part), end - i);
               });
}

}  // namespace marey::host
