// An item takes two by two pixels.
#include "cl_kernels/group/yuv_blocks.h"
#include "cl_kernels/math/pixels.h"

kernel void yuv_to_colour(global const ushort* frame, int2 blocks, YuvMatrix matrix, global ushort* colour) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= blocks.x || y >= blocks.y) return;
  const YuvBlock block = load_block(frame, blocks, x, y);
  UNROLL for (int row = 0; row < 2; ++row) {
    const int lumas = row == 0 ? block.upper : block.lower;
    const int left = colour_of_yuv(lumas & 255, block.chroma, matrix),
              right = colour_of_yuv(lumas >> 8, block.chroma, matrix);
    global ushort* to = colour + 3 * ((2 * y + row) * blocks.x + x);
    to[0] = left;
    to[1] = left >> 16 | right << 8;
    to[2] = right >> 8;
  }
}

/// With an opaque picture, `frame` is not read.
kernel void blend_picture(global const ushort* frame, int2 blocks, YuvMatrix matrix,
                          global const uchar* picture, int width, int channels, int alpha,
                          global ushort* blended) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= blocks.x || y >= blocks.y) return;
  BlockPaint paint;
  UNROLL for (int i = 0; i < 4; ++i) {
    paint.colours[i] =
        gather_pixel(picture, pixel_of_block(x, y, i, width), channels) * (channels == 1 ? 0x10101 : 1);
    paint.alphas[i] = alpha;
  }
  YuvBlock block = {0, 0, 0};
  if (alpha < opaque) block = load_block(frame, blocks, x, y);
  store_block(blended, blocks, x, y, painted_block(block, &paint, matrix));
}

kernel void tint_mask(global const ushort* frame, int2 blocks, YuvMatrix matrix, global const uchar* mask,
                      int width, global ushort* tinted) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= blocks.x || y >= blocks.y) return;
  BlockPaint paint;
  UNROLL for (int i = 0; i < 4; ++i) {
    paint.colours[i] = mask_colour;
    paint.alphas[i] = mask[pixel_of_block(x, y, i, width)] != 0 ? mask_alpha : 0;
  }
  store_block(tinted, blocks, x, y, painted_block(load_block(frame, blocks, x, y), &paint, matrix));
}
