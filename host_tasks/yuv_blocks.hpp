// The blocks of an NV12 frame, one for each lane.
#pragma once

#include "cl_kernels/math/yuv.h"
#include "host_tasks/overlay.hpp"
#include "host_tasks/simd.hpp"

MATH_BEGIN

using BytePairs = unsigned short __attribute__((vector_size(2 * lanes)));

MATH whole load_pairs(const uchar* from) { return __builtin_convertvector(load_as<BytePairs>(from), whole); }

MATH void store_pairs(uchar* to, whole pairs, int count) {
  const auto narrow = __builtin_convertvector(pairs, BytePairs);
  if (count >= lanes) {
    std::memcpy(to, &narrow, sizeof narrow);
  } else {
    std::memcpy(to, &narrow, 2 * static_cast<std::size_t>(count));
  }
}

MATH YuvBlock load_blocks(host::Nv12<const uchar> frame, int x, int y) {
  return {load_pairs(&frame.luma(2 * x, 2 * y)), load_pairs(&frame.luma(2 * x, 2 * y + 1)),
          load_pairs(&frame.chroma(2 * x, y))};
}

/// Fills `to` with `blocks_at(x, y)`.
template <class BlocksAt>
void fill_blocks(host::Nv12<uchar> to, const BlocksAt& blocks_at) {
  parallel_for(to.chroma.size.height, 16, [&](int begin, int end) {
    const host::Nv12<uchar> out = to;  // Copies, which the stores cannot alias.
    const BlocksAt own = blocks_at;
    const int columns = out.luma.size.width / 2;
    for (int y = begin; y < end; ++y) {
      for (int x = 0; x < columns; x += lanes) {
        const YuvBlock blocks = own(x, y);
        store_pairs(&out.luma(2 * x, 2 * y), blocks.upper, columns - x);
        store_pairs(&out.luma(2 * x, 2 * y + 1), blocks.lower, columns - x);
        store_pairs(&out.chroma(2 * x, y), blocks.chroma, columns - x);
      }
    }
  });
}

/// Paints the frame by a byte for each pixel, of which 0 leaves it as it is.
template <class ColourOf, class AlphaOf>
void paint_by_bytes(host::Nv12<const uchar> from, YuvMatrix matrix, ImageView<const uchar> bytes,
                    host::Nv12<uchar> to, const ColourOf& colour_of, const AlphaOf& alpha_of) {
  fill_blocks(to, [=](int x, int y) {
    const YuvBlock blocks = load_blocks(from, x, y);
    const whole upper = load_pairs(&bytes(2 * x, 2 * y)), lower = load_pairs(&bytes(2 * x, 2 * y + 1));
    if (!any_lane((upper | lower) != 0)) return blocks;
    BlockPaint paint;
    UNROLL for (int i = 0; i < 4; ++i) {
      const whole own = (i < 2 ? upper : lower) >> 8 * (i % 2) & 255;
      paint.colours[i] = colour_of(own);
      paint.alphas[i] = alpha_of(own);
    }
    return painted_block(blocks, &paint, matrix);
  });
}

MATH_END
