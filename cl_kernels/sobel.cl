// Sobel from global memory, local memory or an image. In each, an item computes four pixels down a column,
// which share their rows.
#include "cl_kernels/math/neighbours.h"

#define ROWS_EACH 4

#define SOBEL_DOWN_COLUMN(PIXEL_AT)                                                        \
  const int x = get_global_id(0), top = ROWS_EACH * get_global_id(1);                      \
  if (x >= width || top >= height) return;                                                 \
  int pixels[3 * (ROWS_EACH + 2)];                                                         \
  UNROLL for (int i = 0; i < 3 * (ROWS_EACH + 2); ++i) pixels[i] = PIXEL_AT(i % 3, i / 3); \
  UNROLL for (int i = 0; i < ROWS_EACH; ++i) {                                             \
    const Gradient gradient = sobel_of(pixels + 3 * i);                                    \
    if (top + i < height) to[(top + i) * width + x] = (short2)(gradient.x, gradient.y);    \
  }

#define IN_BUFFER(dx, dy) from[mirror(top - 1 + dy, height) * width + mirror(x - 1 + dx, width)]

kernel void sobel_global(global const uchar* from, int width, int height,
                         global short2* to){SOBEL_DOWN_COLUMN(IN_BUFFER)}
#define IN_TILE(dx, dy) tile[ROWS_EACH * get_local_id(1) + dy][get_local_id(0) + dx]

kernel_of(32, 8) void sobel_local(global const uchar* from, int width, int height, global short2* to) {
  local uchar tile[8 * ROWS_EACH + 2][32 + 4];
  const int x0 = group_index(0) * 32 - 1, y0 = group_index(1) * 8 * ROWS_EACH - 1;
  for (int i = get_local_id(1) * 32 + get_local_id(0); i < (8 * ROWS_EACH + 2) * 34; i += 256)
    tile[i / 34][i % 34] = from[mirror(y0 + i / 34, height) * width + mirror(x0 + i % 34, width)];
  barrier(CLK_LOCAL_MEM_FENCE);
  SOBEL_DOWN_COLUMN(IN_TILE)
}

#if IMAGES
kernel void fill_image(global const uchar* from, int width, int height, write_only image2d_t image) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x < width && y < height) write_imageui(image, (int2)(x, y), (uint4)(from[y * width + x]));
}

// A sampler's border modes repeat the outermost pixel and `mirror` does not, so they are not used.
constant sampler_t exact = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
#define IN_IMAGE(dx, dy) \
  read_imageui(image, exact, (int2)(mirror(x - 1 + dx, width), mirror(top - 1 + dy, height))).x

kernel void sobel_image(read_only image2d_t image, int width, int height,
                        global short2* to){SOBEL_DOWN_COLUMN(IN_IMAGE)}
#endif

kernel void gradient_bytes(global const int4* gradients, int pixels, int part, global uchar4* bytes) {
  const int i = get_global_id(0);
  if (4 * i >= pixels) return;
  const int4 g = gradients[i];
  bytes[i] = (uchar4)(gradient_byte(g.x, part), gradient_byte(g.y, part), gradient_byte(g.z, part),
                      gradient_byte(g.w, part));
}
