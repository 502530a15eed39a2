#include "cl_kernels/math/match_blocks.h"

#include "host_tasks/simd.hpp"
#include "host_tasks/volume.hpp"

namespace marey::host {

using namespace math;

namespace {

void strip_signs(ImageView<const uchar> image, int strip, unsigned short* __restrict signs) {
  const auto [width, height] = image.size;
  std::fill_n(signs, width, 0);
  for (int row = 0; row < block_side; ++row) {
    const int y = strip * block_side + row;
    const uchar* own = image.row(y);
    const uchar* above = image.row(max(y - 1, 0));
    const uchar* below = image.row(min(y + 1, height - 1));
    const auto add_signs = [&](int x, int left, int right) {
      signs[x] |= gradient_signs(own[left], own[right], above[x], below[x], row);
    };
    add_signs(0, 0, 1);
    for (int x = 1; x < width - 1; ++x) add_signs(x, x - 1, x + 1);
    add_signs(width - 1, width - 2, width - 1);
  }
}

}  // namespace

template <>
void match_blocks<this_isa>(HostContext& host, ImageView<const uchar> left, ImageView<const uchar> right,
                            ImageView<const float> coarse, BlockSearch search,
                            ImageView<BlockMatch> matches) {
  // A strip's search reads one column past it, which must not be another thread's.
  const int pitch = search.width + 1;
  auto* left_signs = host.scratch<unsigned short>(std::int64_t{pitch} * matches.size.height).data();
  auto* right_signs = host.scratch<unsigned short>(std::int64_t{pitch} * matches.size.height).data();
  parallel_for(matches.size.height, 2, [=](int begin, int end) {
    for (int row = begin; row < end; ++row) {
      strip_signs(left, row, left_signs + row * pitch);
      strip_signs(right, row, right_signs + row * pitch);
      for (int column = 0; column < matches.size.width; ++column) {
        matches(column, row) = search_for_block(left.data, left_signs + row * pitch,
                                                right_signs + row * pitch, coarse.data, search, column, row);
      }
    }
  });
}

}  // namespace marey::host
