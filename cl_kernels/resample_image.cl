#include "cl_kernels/math/resample_image.h"

kernel void resize(global const uchar* from, int from_width, int from_height, global uchar* to, int width,
                   int height) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  const Footprint across = footprint_of(x, width, from_width), down = footprint_of(y, height, from_height);
  float sums[3] = {0.0f, 0.0f, 0.0f};
  for (int row = 0; row < down.count; ++row) {
    const float row_weight = tap_weight(down, row);
    for (int i = 0; i < across.count; ++i) {
      const int pixel = gather_pixel(from, (down.first + row) * from_width + across.first + i, CHANNELS);
      const float weight = row_weight * tap_weight(across, i);
      UNROLL for (int c = 0; c < CHANNELS; ++c) sums[c] += weight * channel_of(pixel, c);
    }
  }
  UNROLL for (int c = 0; c < CHANNELS; ++c) to[(y * width + x) * CHANNELS + c] = rounded_byte(sums[c]);
}

kernel void undistort(global const uchar* from, global const Camera* camera, global uchar* to, int width,
                      int height) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  const Pixel source = distorted_pixel(camera, x, y);
  store_pixel(to, y * width + x, CHANNELS, sample_pixel(from, width, height, CHANNELS, source.x, source.y));
}

kernel void remap(global const uchar* from, int from_width, int from_height, global const float2* table,
                  global uchar* to, int width, int height) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  const float2 source = table[y * width + x];
  store_pixel(to, y * width + x, CHANNELS,
              sample_pixel(from, from_width, from_height, CHANNELS, source.x, source.y));
}

kernel void warp(global const uchar* from, int2 from_size, global const Homography* map, int is_inverse,
                 global uchar* to, int2 size) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= size.x || y >= size.y) return;
  const Pixel source = warped_pixel(is_inverse ? *map : adjugate(*map), x, y);
  store_pixel(to, y * size.x + x, CHANNELS,
              sample_pixel(from, from_size.x, from_size.y, CHANNELS, source.x, source.y));
}
