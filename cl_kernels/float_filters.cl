// The filters for float images. The 8-bit kernels' tiles would not fit local memory as floats, so these read
// through the cache.
#include "cl_kernels/math/float_filters.h"

#define GROUP 256
#include "cl_kernels/group/collectives.h"

kernel void floats_to_grey(global const float* image, int pixels, global float* grey) {
  const int i = get_global_id(0);
  if (i < pixels) grey[i] = float_grey(image, i, CHANNELS);
}

kernel void floats_to_levels(global const float* image, int pixels, global uchar* levels) {
  const int i = get_global_id(0);
  if (i < pixels) levels[i] = rounded_byte(float_grey(image, i, CHANNELS));
}

kernel_of(GROUP, 1) void find_level_edges(global const int* counts, global float* edges) {
  local int scratch[SCAN_SCRATCH];
  const int level = get_local_id(0);
  int total;
  const int before = group_scan(counts[level], &total, scratch);
  edges[level] = 255.0f * to_real(before) / to_real(total);
  if (level == 0) edges[grey_levels] = 255.0f;
}

kernel void equalise_floats(global const float* image, int pixels, global const float* edges,
                            global float* equalised) {
  const int i = get_global_id(0);
  if (i >= pixels) return;
  const float step = equalising_step(edges, float_grey(image, i, CHANNELS));
  UNROLL for (int c = 0; c < CHANNELS; ++c) equalised[i * CHANNELS + c] = image[i * CHANNELS + c] + step;
}

kernel void resize_floats(global const float* from, int from_width, int from_height, global float* to,
                          int width, int height) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  const Footprint across = footprint_of(x, width, from_width), down = footprint_of(y, height, from_height);
  float sums[3] = {0.0f, 0.0f, 0.0f};
  for (int row = 0; row < down.count; ++row) {
    global const float* first = from + ((down.first + row) * from_width + across.first) * CHANNELS;
    for (int i = 0; i < across.count; ++i) {
      const float weight = tap_weight(down, row) * tap_weight(across, i);
      UNROLL for (int c = 0; c < CHANNELS; ++c) sums[c] += weight * first[i * CHANNELS + c];
    }
  }
  UNROLL for (int c = 0; c < CHANNELS; ++c) to[(y * width + x) * CHANNELS + c] = sums[c];
}

kernel void undistort_floats(global const float* from, global const Camera* camera, global float* to,
                             int width, int height) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  const Pixel source = distorted_pixel(camera, x, y);
  UNROLL for (int c = 0; c < CHANNELS; ++c) to[(y * width + x) * CHANNELS + c] =
      sample_floats(from + c, width, height, CHANNELS, source.x, source.y);
}

kernel void remap_floats(global const float* from, int from_width, int from_height,
                         global const float2* table, global float* to, int width, int height) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  const float2 source = table[y * width + x];
  UNROLL for (int c = 0; c < CHANNELS; ++c) to[(y * width + x) * CHANNELS + c] =
      sample_floats(from + c, from_width, from_height, CHANNELS, source.x, source.y);
}

kernel void warp_floats(global const float* from, int2 from_size, global const Homography* map,
                        int is_inverse, global float* to, int2 size) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= size.x || y >= size.y) return;
  const Pixel source = warped_pixel(is_inverse ? *map : adjugate(*map), x, y);
  UNROLL for (int c = 0; c < CHANNELS; ++c) to[(y * size.x + x) * CHANNELS + c] =
      sample_floats(from + c, from_size.x, from_size.y, CHANNELS, source.x, source.y);
}

// One pass of the blur, along the rows or down the columns. An item takes one channel of one pixel.
kernel void blur_floats(global const float* from, int width, int height, int radius, BlurCurve curve,
                        int goes_down, global float* to) {
  const int column = get_global_id(0), y = get_global_id(1), row_length = width * CHANNELS;
  if (column >= row_length || y >= height) return;
  const int own = goes_down ? y : column / CHANNELS, length = goes_down ? height : width;
  const int step = goes_down ? row_length : CHANNELS;
  global const float* at = from + y * row_length + column;
  float sum = at[0];
  for (int i = 1; i <= radius; ++i) {
    sum += exp2(curve.per_distance2 * to_real(i * i)) *
           (at[(mirror(own - i, length) - own) * step] + at[(mirror(own + i, length) - own) * step]);
  }
  to[y * row_length + column] = curve.middle * sum;
}

kernel void weigh_float_neighbours(global const float* from, int width, int height, NeighbourRule rule,
                                   global float* to) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  float own[CHANNELS], other[CHANNELS];
  UNROLL for (int c = 0; c < CHANNELS; ++c) own[c] = from[(y * width + x) * CHANNELS + c];
  NeighbourSums sums = {{0.0f, 0.0f, 0.0f}, 0.0f};
  for (int dy = -rule.radius; dy <= rule.radius; ++dy) {
    global const float* row = from + border_index(rule, y + dy, height) * width * CHANNELS;
    for (int dx = -rule.radius; dx <= rule.radius; ++dx) {
      const int distance2 = dx * dx + dy * dy;
      if (distance2 == 0 || distance2 > rule.max_distance2) continue;
      UNROLL for (int c = 0; c < CHANNELS; ++c) other[c] =
          row[border_index(rule, x + dx, width) * CHANNELS + c];
      sums = with_neighbour(sums, own, other, CHANNELS, distance2, rule);
    }
  }
  const float share = neighbours_share(sums, rule);
  UNROLL for (int c = 0; c < CHANNELS; ++c) to[(y * width + x) * CHANNELS + c] =
      own[c] + share * sums.differences[c];
}

kernel void sobel_floats(global const float* from, int width, int height, int part, global float* to) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  float pixels[9];
  UNROLL for (int i = 0; i < 9; ++i) pixels[i] =
      from[mirror(y - 1 + i / 3, height) * width + mirror(x - 1 + i % 3, width)];
  to[y * width + x] = float_gradient(pixels, part);
}
