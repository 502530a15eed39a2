#include "cl_kernels/math/image_map.h"
#include "host_tasks/features.hpp"
#include "host_tasks/simd.hpp"

namespace marey::host {

using namespace math;

namespace {

/// Both pointers are to the tile's first pixel.
TileShift shift_of_tile(const uchar* a, std::ptrdiff_t a_stride, const float* b, int b_stride) {
  const auto summed = [&]<int Count>(float(&totals)[Count], const auto& add) {
    real sums[Count] = {};
    for (int y = 0; y < shift_tile; ++y) {
      for (int x = 0; x < shift_tile; x += lanes) add(sums, a + y * a_stride + x, b + y * b_stride + x);
    }
    for (int i = 0; i < Count; ++i) totals[i] = sum_of_lanes(sums[i]);
  };
  float levels[brightness_sums], gradients[gradient_sums];
  summed(levels, [](real* sums, const uchar* at_a, const float* at_b) {
    add_brightness(sums, load(at_a), load(at_b));
  });
  const TileBrightness brightness = tile_brightness(levels);
  summed(gradients, [&](real* sums, const uchar* at_a, const float* at_b) {
    const auto around = [](const auto* at, std::ptrdiff_t stride, real* five) {
      five[0] = load(at);
      five[1] = load(at - 1);
      five[2] = load(at + 1);
      five[3] = load(at - stride);
      five[4] = load(at + stride);
    };
    real around_a[5], around_b[5];
    around(at_a, a_stride, around_a);
    around(at_b, b_stride, around_b);
    add_gradients(sums, brightness, around_a, around_b);
  });
  return shift_of(brightness, gradients);
}

}  // namespace

template <>
void measure_shifts<this_isa>(ImageView<const uchar> first, ImageView<const uchar> second,
                              const Homography& map, ImageView<TileShift> shifts) {
  parallel_for(shifts.size.height, 1, [&](int begin, int end) {
    const int stride = padded(shifts.size.width * shift_tile + 2);
    float* mapped = thread_scratch<float>((shift_tile + 2) * stride);
    for (int row = begin; row < end; ++row) {
      for (int y = 0; y < shift_tile + 2; ++y) {
        for (int x = 0; x < stride; x += lanes) {
          store(mapped + y * stride + x,
                mapped_pixel(second.data, second.size.width, second.size.height, map,
                             to_real(lane_indices(x)), splat(to_real(row * shift_tile + y))));
        }
      }
      for (int column = 0; column < shifts.size.width; ++column) {
        shifts(column, row) = shift_of_tile(&first(column * shift_tile + 1, row * shift_tile + 1),
                                            first.stride, mapped + stride + column * shift_tile + 1, stride);
      }
    }
  });
}

}  // namespace marey::host
