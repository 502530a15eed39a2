#include "cl_kernels/math/bit_mask.h"

// An item writes 16 consecutive bytes of the image as one aligned store, across a row's end if need be.
kernel void expand_mask(global const uint* mask, MaskSize size, int level, int2 frame,
                        global uchar16* image) {
  const int first = 16 * get_global_id(0);
  if (first >= frame.x * frame.y) return;
  int x = first % frame.x, y = first / frame.x;
  uchar bytes[16];
  UNROLL for (int i = 0; i < 16; ++i) {
    const int cell = cell_of_pixel(x, level, size.width);
    bytes[i] = mask[cell_of_pixel(y, level, size.height) * size.words + cell / 32] >> cell % 32 & 1 ? 255 : 0;
    if (++x == frame.x) {
      x = 0;
      ++y;
    }
  }
  image[get_global_id(0)] = vload16(0, bytes);
}
