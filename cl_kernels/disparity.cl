#define GROUP 256
#include "cl_kernels/group/collectives.h"
#include "cl_kernels/math/disparity.h"

enum { max_width = 16384 };

/// The disparity of the nearest pixel on one side that has passed the check.
MATH float nearest_passed(global const Pick* picks, local const uint* passed, int words, int x, int way) {
  int at = x / 32;
  uint bits = passed[at] & (way < 0 ? ~(~0U << x % 32) : ~0U << x % 32);
  while (bits == 0 && at + way >= 0 && at + way < words) bits = passed[at += way];
  return bits == 0 ? NO_DISPARITY : subpixel_level(picks[32 * at + 31 - clz(way < 0 ? bits : bits & -bits)]);
}

/// A group for each row.
kernel_of(GROUP, 1) void check_and_fill(global const Pick* picks, int width, int first_disparity,
                                        volatile global int* claims, global float* disparity,
                                        global uchar* confidence) {
  local uint passed[max_width / 32];  // A bit for each pixel.
  const int item = get_local_id(0), row = group_index(0) * width;
  picks += row;
  claims += row;
  disparity += row;
  confidence += row;
  const int words = (width + 31) / 32;
  for (int x = item; x < width; x += GROUP) claims[x] = NO_CLAIM;
  for (int i = item; i < words; i += GROUP) passed[i] = 0;
  barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
  for (int x = item; x < width; x += GROUP) {
    const int partner = x - first_disparity - picks[x].level;
    if (partner >= 0 && partner < width) atomic_min(claims + partner, claim_of(picks[x]));
  }
  barrier(CLK_GLOBAL_MEM_FENCE);

  const int first_seen = first_seen_column(claims, width, first_disparity);
  for (int x = item; x < width; x += GROUP) {
    const Pick pick = picks[x];
    const int partner = x - first_disparity - pick.level;
    const int checked =
        x >= first_seen && partner >= 0 && partner < width ? checked_confidence(pick, claims[partner]) : 0;
    confidence[x] = checked;
    disparity[x] = first_disparity + subpixel_level(pick);
    if (checked > 0) atomic_or(passed + x / 32, 1U << x % 32);
  }
  SYNC();

  for (int x = item; x < width; x += GROUP) {
    if ((passed[x / 32] >> x % 32 & 1) != 0) continue;
    disparity[x] =
        first_disparity + filled(nearest_passed(picks, passed, words, x, -1),
                                 nearest_passed(picks, passed, words, x, 1), subpixel_level(picks[x]));
  }
}

kernel void median_disparity(global const float* from, global const uchar* image, int2 size, int spacing,
                             global float* to) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= size.x || y >= size.y) return;
  float values[9], greys[9];
  UNROLL for (int i = 0; i < 9; ++i) {
    const int at = clamp(y + (i / 3 - 1) * spacing, 0, size.y - 1) * size.x +
                   clamp(x + (i % 3 - 1) * spacing, 0, size.x - 1);
    values[i] = from[at];
    greys[i] = image[at];
  }
  to[y * size.x + x] = weighted_median(values, greys);
}
