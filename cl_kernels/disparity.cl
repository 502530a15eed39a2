#define GROUP 256
#include "cl_kernels/group/collectives.h"
#include "cl_kernels/math/disparity.h"

/// A group for each row.
kernel_of(GROUP, 1) void check_and_fill(global const Pick* picks, int width, int first_disparity,
                                        volatile global int* claims, global float* disparity,
                                        global uchar* confidence) {
  local float firsts[GROUP], lasts[GROUP];
  const int item = get_local_id(0), row = group_index(0) * width;
  picks += row;
  claims += row;
  disparity += row;
  confidence += row;
  for (int x = item; x < width; x += GROUP) claims[x] = NO_CLAIM;
  barrier(CLK_GLOBAL_MEM_FENCE);
  for (int x = item; x < width; x += GROUP) {
    const int partner = x - first_disparity - picks[x].level;
    if (partner >= 0 && partner < width) atomic_min(claims + partner, claim_of(picks[x]));
  }
  barrier(CLK_GLOBAL_MEM_FENCE);

  const int first_seen = first_seen_column(claims, width, first_disparity);
  const int2 own = item_range(width);
  float first = NO_DISPARITY, last = NO_DISPARITY;
  for (int x = own.x; x < own.y; ++x) {
    const Pick pick = picks[x];
    const int partner = x - first_disparity - pick.level;
    const int checked =
        x >= first_seen && partner >= 0 && partner < width ? checked_confidence(pick, claims[partner]) : 0;
    confidence[x] = checked;
    last = checked > 0 ? subpixel_level(pick) : last;
    first = first < NO_DISPARITY ? first : last;
    disparity[x] = last;
  }
  firsts[item] = first;
  lasts[item] = last;
  SYNC();

  float before = NO_DISPARITY, after = NO_DISPARITY;
  for (int i = item - 1; i >= 0 && before == NO_DISPARITY; --i) before = lasts[i];
  for (int i = item + 1; i < GROUP && after == NO_DISPARITY && own.x < own.y; ++i) after = firsts[i];
  for (int x = own.y - 1; x >= own.x; --x) {
    const float to_left = disparity[x] < NO_DISPARITY ? disparity[x] : before;
    after = confidence[x] > 0 ? to_left : after;
    disparity[x] = first_disparity + filled(to_left, after, subpixel_level(picks[x]));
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
