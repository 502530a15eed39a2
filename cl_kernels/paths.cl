// A pixel's levels are shared out among PARTS items, which hold sixteen each.
#include "cl_kernels/math/paths.h"

enum { each = 16, together = GROUP / PARTS };

MATH void unpack(int* to, uint4 words) {
  const uint four[4] = {words.x, words.y, words.z, words.w};
  UNROLL for (int i = 0; i < each; ++i) to[i] = four[i / 4] >> 8 * (i % 4) & 255;
}

MATH uint4 packed(const int* bytes) {
  uint four[4];
  UNROLL for (int i = 0; i < 4; ++i) four[i] =
      bytes[4 * i] + (bytes[4 * i + 1] << 8) + (bytes[4 * i + 2] << 16) + (bytes[4 * i + 3] << 24);
  return (uint4)(four[0], four[1], four[2], four[3]);
}

typedef struct {
  uint4 costs, penalties;
  int cell, grey, is_fresh;
} Station;

MATH Station station_at(Walker walker, int part, int is_back, global const uint4* costs,
                        global const uint4* penalties, global const uchar* guide, Band band) {
  Station station;
  station.cell = (walker.y * band.width + walker.x) * PARTS + part;
  station.costs = costs[station.cell];
  station.penalties = is_back ? penalties[station.cell] : (uint4)0;
  station.grey = guide[(band.top + walker.y) * band.width + walker.x];
  station.is_fresh = walker.is_fresh;
  return station;
}

/// A path's cost is the pixel's own plus a penalty. Each family stores only the sum of its two penalties.
/// A line is one long chain of steps, so loads are started two steps before they are needed.
kernel_of(GROUP, 1) void follow_paths(global const uint4* costs, global const uchar* guide, Band band,
                                      Smoothness smoothness, global uint4* all_penalties) {
  local int least[2][GROUP], lowest[2][GROUP + 1], highest[2][GROUP + 1];
  const int item = get_local_id(0), part = item % PARTS, family = get_group_id(1);
  const int line = get_group_id(0) * together + item / PARTS, length = line_length(band, family);
  if (get_group_id(0) * together >= line_count(band, family)) return;
  const int is_working = item < together * PARTS && line < line_count(band, family);
  global uint4* penalties = all_penalties + family * band.rows * band.width * PARTS;

  int path[each], turn = 0, grey = 0;
  UNROLL for (int i = 0; i < each; ++i) path[i] = 0;
  for (int is_back = 0; is_back < 2; ++is_back) {
    Walker walker = walker_at_start(band, family, is_working ? line : 0, is_back);
    Station now = station_at(walker, part, is_back & is_working, costs, penalties, guide, band);
    if (length > 1) walker = walked(walker, band);
    Station next = station_at(walker, part, is_back & is_working, costs, penalties, guide, band);

    for (int done = 0; done < length; ++done, turn ^= 1) {
      if (done + 2 < length) walker = walked(walker, band);  // Past its end lies another line's cell.
      const Station later = station_at(walker, part, is_back & is_working, costs, penalties, guide, band);
      int best = path[0];
      UNROLL for (int i = 1; i < each; ++i) best = min(best, path[i]);
      least[turn][item] = best, lowest[turn][item] = path[0], highest[turn][item + 1] = path[each - 1];
      barrier(CLK_LOCAL_MEM_FENCE);
      UNROLL for (int i = 0; i < PARTS; ++i) best =
          min(best, least[turn][min(item - part, GROUP - PARTS) + i]);
      int below = part > 0 ? highest[turn][item] : absent_cost;
      const int beyond = part < PARTS - 1 && is_working ? lowest[turn][item + 1] : absent_cost;

      const int step = now.is_fresh ? 0 : smoothness.step;
      const int jump = now.is_fresh ? 0 : jump_penalty(smoothness, abs(now.grey - grey));
      int own[each], penalty[each];
      unpack(own, now.costs);
      UNROLL for (int i = 0; i < each; ++i) {
        const int above = i < each - 1 ? path[min(i + 1, each - 1)] : beyond;
        penalty[i] = min(min(min(below, above) + step, path[i]) - best, jump);
        below = path[i];
        path[i] = own[i] + penalty[i];
      }
      if (is_working) penalties[now.cell] = now.penalties + packed(penalty);
      grey = now.grey, now = next, next = later;
    }
  }
}

kernel_of(GROUP, 1) void pick_levels(global const uint4* costs, global const uint4* penalties, Band band,
                                     Smoothness smoothness, global Pick* picks) {
  local int keys[GROUP], rivals[GROUP];
  local short around[together + 1][3];
  const int item = get_local_id(0), part = item % PARTS, slot = min(item / PARTS, (int)together);
  const int pixel = get_group_id(0) * together + slot, pixels = band.kept_rows * band.width;
  const int cell = ((band.first_kept - band.top) * band.width + min(pixel, pixels - 1)) * PARTS + part;
  const int is_working = slot < together && pixel < pixels, first = min(item - part, GROUP - PARTS);

  int own[each], totals[each], key = INT_MAX;
  unpack(own, costs[cell]);
  UNROLL for (int i = 0; i < each; ++i) totals[i] = max(smoothness.paths, 1) * own[i];
  for (int family = 0; family < smoothness.paths / 2; ++family) {
    int penalty[each];
    unpack(penalty, penalties[family * band.rows * band.width * PARTS + cell]);
    UNROLL for (int i = 0; i < each; ++i) totals[i] += penalty[i];
  }
  UNROLL for (int i = 0; i < each; ++i) {
    totals[i] = own[i] == absent_cost ? no_rival : totals[i];
    key = min(key, (totals[i] << 16) + part * each + i);
  }
  keys[item] = key;
  if (part == 0) around[slot][0] = around[slot][2] = no_rival;
  barrier(CLK_LOCAL_MEM_FENCE);

  UNROLL for (int i = 0; i < PARTS; ++i) key = min(key, keys[first + i]);
  const int level = key & 0xffff, own_level = level - part * each;
  int rival = no_rival;
  UNROLL for (int i = 0; i < each; ++i) {
    rival = abs(i - own_level) > 1 ? min(rival, totals[i]) : rival;
    if (abs(i - own_level) <= 1) around[slot][1 + i - own_level] = i == own_level ? own[i] : totals[i];
  }
  rivals[item] = rival;
  barrier(CLK_LOCAL_MEM_FENCE);

  if (part > 0 || !is_working) return;
  UNROLL for (int i = 1; i < PARTS; ++i) rival = min(rival, rivals[item + i]);
  picks[band.first_kept * band.width + pixel] =
      pick_of(level, key >> 16, around[slot][0], around[slot][2], rival, around[slot][1], smoothness);
}
