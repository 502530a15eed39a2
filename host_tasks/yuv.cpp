#include "host_tasks/filters.hpp"
#include "host_tasks/yuv_blocks.hpp"

namespace marey::host {

using namespace math;

template <>
void yuv_to_colour<this_isa>(Nv12<const uchar> from, YuvMatrix matrix, Range block_rows, ImageView<Bgr> to) {
  const int width = to.size.width;
  for (int y = block_rows.begin; y < block_rows.end; ++y) {
    for (int x = 0; x < width; x += 2 * lanes) {
      const YuvBlock blocks = load_blocks(from, x / 2, y);
      UNROLL for (int row = 0; row < 2; ++row) {
        const whole lumas = row == 0 ? blocks.upper : blocks.lower;
        const whole even = colour_of_yuv(lumas & 255, blocks.chroma, matrix),
                    odd = colour_of_yuv(lumas >> 8, blocks.chroma, matrix);
        uchar* const out = &to(x, 2 * y + row).blue;
        store_triples(out, shuffled<interleaved_lane<0>>(even, odd), width - x);
        store_triples(out + 3 * lanes, shuffled<interleaved_lane<1>>(even, odd), width - x - lanes);
      }
    }
  }
}

/// Rounded as by FFmpeg's converter.
template <>
void stretch_luma<this_isa>(ImageView<const uchar> from, ImageView<uchar> to) {
  for (int y = 0; y < to.size.height; ++y) {
    const uchar* const in = from.row(y);
    uchar* const out = to.row(y);
    for (int x = 0; x < to.size.width; x += lanes)
      store_bytes(out + x, clamp((load_bytes(in + x) * 19077 - 296944) >> 14, 0, 255), to.size.width - x);
  }
}

template <>
void blend_picture<this_isa>(Nv12<const uchar> from, YuvMatrix matrix, ImageView<const uchar> picture,
                             int channels, int alpha, Nv12<uchar> to) {
  with_channels(channels, [&]<int Channels>() {
    const auto paint_at = [=](int x, int y, int own_alpha) {
      BlockPaint paint;
      UNROLL for (int row = 0; row < 2; ++row) {
        const uchar* const in = &picture(2 * x * Channels, 2 * y + row);
        const int spread = Channels == 1 ? 0x10101 : 1;
        const whole left = load_pixels<Channels>(in) * spread,
                    right = load_pixels<Channels>(in + lanes * Channels) * spread;
        paint.colours[2 * row] = shuffled<even_lane>(left, right);
        paint.colours[2 * row + 1] = shuffled<odd_lane>(left, right);
        paint.alphas[2 * row] = paint.alphas[2 * row + 1] = whole{} + own_alpha;
      }
      return paint;
    };
    if (alpha == opaque) {
      return fill_blocks(to, [=](int x, int y) {
        const BlockPaint paint = paint_at(x, y, opaque);
        return painted_block(YuvBlock{}, &paint, matrix);
      });
    }
    fill_blocks(to, [=](int x, int y) {
      const BlockPaint paint = paint_at(x, y, alpha);
      return painted_block(load_blocks(from, x, y), &paint, matrix);
    });
  });
}

template <>
void tint_mask<this_isa>(Nv12<const uchar> from, YuvMatrix matrix, ImageView<const uchar> mask,
                         Nv12<uchar> to) {
  paint_by_bytes(
      from, matrix, mask, to, [](whole /*marked*/) { return whole{} + int{mask_colour}; },
      [](whole marked) { return (marked != 0) & int{mask_alpha}; });
}

}  // namespace marey::host
