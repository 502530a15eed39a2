// The blocks of an NV12 frame in device memory. `blocks` is half of its size.
#pragma once

#include "cl_kernels/math/yuv.h"

MATH YuvBlock load_block(global const ushort* frame, int2 blocks, int x, int y) {
  const YuvBlock block = {frame[2 * y * blocks.x + x], frame[(2 * y + 1) * blocks.x + x],
                          frame[(2 * blocks.y + y) * blocks.x + x]};
  return block;
}

MATH void store_block(global ushort* frame, int2 blocks, int x, int y, YuvBlock block) {
  frame[2 * y * blocks.x + x] = block.upper;
  frame[(2 * y + 1) * blocks.x + x] = block.lower;
  frame[(2 * blocks.y + y) * blocks.x + x] = block.chroma;
}

/// Where pixel `i` of a block lies in an image of this width.
MATH int pixel_of_block(int x, int y, int i, int width) { return (2 * y + i / 2) * width + 2 * x + i % 2; }
