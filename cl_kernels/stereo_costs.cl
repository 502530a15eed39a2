#include "cl_kernels/math/stereo_costs.h"

enum { side = 2 * RADIUS + 1, rows_each = 32 };

typedef struct {
  int sum;
  float inverse_spread;
} Moments;

MATH int clamped_pixel(global const uchar* image, int2 size, int x, int y) {
  return image[clamp(y, 0, size.y - 1) * size.x + clamp(x, 0, size.x - 1)];
}

kernel void sign_pixels(global const uchar* image, int2 size, global uint* signatures,
                        global Moments* moments) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= size.x || y >= size.y) return;
  int window[25];
  UNROLL for (int i = 0; i < 25; ++i) window[i] = clamped_pixel(image, size, x + i % 5 - 2, y + i / 5 - 2);
  signatures[y * size.x + x] = signature_of(window);
  if (COST != ncc_cost) return;

  int sum = 0, squares = 0;
  _Pragma("unroll 1") for (int j = -RADIUS; j <= RADIUS; ++j) {
    for (int i = -RADIUS; i <= RADIUS; ++i) {
      const int grey = clamped_pixel(image, size, x + i, y + j) - 128;
      sum += grey;
      squares += grey * grey;
    }
  }
  const Moments own = {sum, inverse_spread(sum, squares, side * side)};
  moments[y * size.x + x] = own;
}

MATH int term_of(uint left, uint right) {
  const int left_grey = left >> 16 & 255, right_grey = right >> 16 & 255;
  if (COST == ncc_cost) return (left_grey - 128) * (right_grey - 128);
  if (COST == sad_cost) return min((int)abs(left_grey - right_grey), (int)sad_cap);
  return popcount((left ^ right) & 0xffff) + min((int)abs(left_grey - right_grey), (int)grey_cap) +
         min((int)abs((int)(left >> 24) - (int)(right >> 24)), (int)gradient_cap);
}

/// An item takes four disparities of one column down a stretch of rows, with its window's rows in registers.
kernel void stereo_costs(global const uint* left, global const uint* right,
                         global const Moments* left_moments, global const Moments* right_moments, Band band,
                         int words, StereoCost cost, global uint* costs) {
  const int x = get_global_id(0) / words, level = 4 * (get_global_id(0) % words);
  const int first = get_global_id(1) * rows_each, end = min(first + rows_each, band.rows);
  if (x >= band.width || first >= end) return;
  const int partner = x - cost.first_disparity - level, last = band.width - 1;
  const int multiplier = cost_multiplier(cost);

  int4 earlier[side], sum = 0;
  UNROLL for (int i = 0; i < side; ++i) earlier[i] = 0;
  for (int y = first - 2 * RADIUS; y < end; ++y) {
    const int row = clamp(band.top + y + RADIUS, 0, band.height - 1) * band.width;
    uint others[side + 3];
    UNROLL for (int i = 0; i < side + 3; ++i) others[i] =
        right[row + clamp(partner - 3 - RADIUS + i, 0, last)];
    int4 terms = 0;
    UNROLL for (int i = 0; i < side; ++i) {
      const uint own = left[row + clamp(x - RADIUS + i, 0, last)];
      terms += (int4)(term_of(own, others[i + 3]), term_of(own, others[i + 2]), term_of(own, others[i + 1]),
                      term_of(own, others[i]));
    }
    sum += terms - earlier[0];
    UNROLL for (int i = 1; i < side; ++i) earlier[i - 1] = earlier[i];
    earlier[side - 1] = terms;
    if (y < first) continue;

    const int sums[4] = {sum.x, sum.y, sum.z, sum.w}, pixels = (band.top + y) * band.width;
    uint four = 0;
    UNROLL for (int i = 0; i < 4; ++i) {
      uint one = (sums[i] * multiplier + 256) >> 9;
      if (COST == ncc_cost) {
        const Moments own = left_moments[pixels + x],
                      other = right_moments[pixels + clamp(partner - i, 0, last)];
        one = correlation_cost(sums[i], own.sum, other.sum, own.inverse_spread * other.inverse_spread, cost);
      }
      four |= (level + i < band.levels ? one : absent_cost) << 8 * i;
    }
    costs[(y * band.width + x) * words + level / 4] = four;
  }
}
