#define GROUP 256
#include "cl_kernels/group/collectives.h"
#include "cl_kernels/math/stereo_costs.h"

enum { side = 2 * RADIUS + 1, spanned = COLUMNS + 2 * RADIUS, rows_each = 32 };

#define IS_NCC (COST == 2)

typedef struct {
  int sum;
  float inverse_spread;
} Moments;

MATH int clamped_pixel(global const uchar* image, int2 size, int x, int y) {
  return image[clamp(y, 0, size.y - 1) * size.x + clamp(x, 0, size.x - 1)];
}

kernel_of(GROUP, 1) void measure_tones(global const uchar* left, global const uchar* right, int2 size,
                                       global Tone* tones) {
  local int scratch[SCAN_SCRATCH];
  int sums[4] = {0, 0, 0, 0};
  UNROLL for (int i = 0; i < tone_samples; i += GROUP) {
    const int at = tone_sample(size.x, size.y, i + get_local_id(0));
    sums[0] += left[at];
    sums[1] += left[at] * left[at];
    sums[2] += right[at];
    sums[3] += right[at] * right[at];
  }
  UNROLL for (int i = 0; i < 4; ++i) {
    group_scan(sums[i], sums + i, scratch);
    SYNC();
  }
  if (get_local_id(0) > 0) return;
  tones[0] = tone_of(sums, sums + 2);
  tones[1] = tone_of(sums + 2, sums);
}

#if SIGNATURE_WORDS == 2
typedef uint2 Signature;
#define FIRST_WORD(signature) (signature).x
#define SECOND_WORD(signature) (signature).y
#else
typedef uint Signature;
#define FIRST_WORD(signature) (signature)
#define SECOND_WORD(signature) (signature)
#endif

kernel void sign_pixels(global const uchar* image, int2 size, global const Tone* tones, int which,
                        global Signature* signatures, global Moments* moments) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= size.x || y >= size.y) return;
  int window[25];
  UNROLL for (int i = 0; i < 25; ++i) window[i] = clamped_pixel(image, size, x + i % 5 - 2, y + i / 5 - 2);
  Signature signature;
  if (COST == gradient_cost) {
    int slope_down;
    FIRST_WORD(signature) = toned_signature(window, tones[which], &slope_down);
    SECOND_WORD(signature) = slope_down;
  } else {
    FIRST_WORD(signature) = signature_of(window);
  }
  signatures[y * size.x + x] = signature;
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

MATH int term_of(Signature own, Signature other) {
  const uint left = FIRST_WORD(own), right = FIRST_WORD(other);
  const int left_grey = left >> 16 & 255, right_grey = right >> 16 & 255;
  if (COST == ncc_cost) return (left_grey - 128) * (right_grey - 128);
  if (COST == sad_cost) return min((int)abs(left_grey - right_grey), (int)sad_cap);
  const int shared = popcount((left ^ right) & 0xffff) +
                     min((int)abs((int)(left >> 24) - (int)(right >> 24)), (int)gradient_cap);
  const int greys_apart = abs(left_grey - right_grey);
  if (COST == census_cost) return shared + min(greys_apart, (int)grey_cap);
  return min(shared + min((int)abs((int)SECOND_WORD(own) - (int)SECOND_WORD(other)), (int)slope_down_cap) +
                 clamp((greys_apart - grey_slack) >> 2, 0, (int)far_grey_cap),
             (int)term_cap);
}

// A window's sums for four disparities. All but a correlation's fit 16 bits, also when they are scaled, so
// one word has the first and the third, and another the second and the fourth.
#if IS_NCC
typedef int4 Sums;
MATH Sums sums_of(int a, int b, int c, int d) { return (int4)(a, b, c, d); }
#else
typedef uint2 Sums;
MATH Sums sums_of(int a, int b, int c, int d) { return (uint2)(a + c * 0x10000, b + d * 0x10000); }
#endif

/// An item takes four disparities of COLUMNS columns down a stretch of rows, with its windows' rows in
/// registers.
#if RADIUS <= 1
FOUR_WAVES
#endif
kernel void stereo_costs(global const Signature* left, global const Signature* right,
                         __attribute__((unused)) global const Moments* left_moments,
                         __attribute__((unused)) global const Moments* right_moments, Band band, int words,
                         StereoCost cost, global uint* costs) {
  const int x = get_global_id(0) / words * COLUMNS, level = 4 * (get_global_id(0) % words);
  const int first = get_global_id(1) * rows_each, end = min(first + rows_each, band.rows);
  if (x >= band.width || first >= end) return;
  const int last = band.width - 1;
  int partner = x - cost.first_disparity - level;
  const int multiplier = cost_multiplier(cost);
  const uint absent = band.levels - level >= 4 ? 0 : 0xffffffffU << 8 * max(band.levels - level, 0);

  Sums earlier[COLUMNS][side], sums[COLUMNS];
  UNROLL for (int i = 0; i < COLUMNS * side; ++i) sums[i / side] = earlier[i / side][i % side] = 0;
  for (int y = first - 2 * RADIUS; y < end; ++y) {
    const int row = clamp(band.top + y + RADIUS, 0, band.height - 1) * band.width;
    Signature others[spanned + 3];
    SETTLE(partner);
    UNROLL for (int i = 0; i < spanned + 3; ++i) others[i] =
        right[row + clamp(partner - 3 - RADIUS + i, 0, last)];
    Sums across[COLUMNS];
    UNROLL for (int column = 0; column < COLUMNS; ++column) across[column] = 0;
    UNROLL for (int i = 0; i < spanned; ++i) {
      const Signature own = left[row + clamp(x - RADIUS + i, 0, last)];
      const Sums terms = sums_of(term_of(own, others[i + 3]), term_of(own, others[i + 2]),
                                 term_of(own, others[i + 1]), term_of(own, others[i]));
      UNROLL for (int column = 0; column < COLUMNS; ++column) {
        if (column <= i && i < column + side) across[column] += terms;
        SETTLE(across[column]);
      }
    }

    UNROLL for (int column = 0; column < COLUMNS; ++column) {
      sums[column] += across[column] - earlier[column][0];
      UNROLL for (int i = 1; i < side; ++i) earlier[column][i - 1] = earlier[column][i];
      earlier[column][side - 1] = across[column];
      if (y < first || x + column > last) continue;
#if IS_NCC
      const int products[4] = {sums[column].x, sums[column].y, sums[column].z, sums[column].w};
      const int pixels = (band.top + y) * band.width;
      uint four = 0;
      UNROLL for (int i = 0; i < 4; ++i) {
        const Moments own = left_moments[pixels + x + column],
                      other = right_moments[pixels + clamp(partner + column - i, 0, last)];
        four |=
            correlation_cost(products[i], own.sum, other.sum, own.inverse_spread * other.inverse_spread, cost)
            << 8 * i;
      }
#else
      const uint2 scaled = sums[column] * (uint2)multiplier + (uint2)0x01000100U;
      const uint four = (scaled.x >> 9 & 0x007f007fU) | (scaled.y >> 1 & 0x7f007f00U);
#endif
      costs[(y * band.width + x + column) * words + level / 4] = four | absent;
    }
  }
}
