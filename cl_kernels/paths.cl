// A pixel's levels are shared out among PARTS items, which hold sixteen each.
#include "cl_kernels/math/paths.h"

enum { each = 16, lines_per_group = GROUP / PARTS };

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
  int cell, grey, is_start;
} PathPixel;

MATH PathPixel load_path_pixel(PathCursor cursor, int part, int is_back, global const uint4* costs,
                               global const uint4* penalties, global const uchar* guide, Band band) {
  PathPixel pixel_data;
  pixel_data.cell = (cursor.y * band.width + cursor.x) * PARTS + part;
  pixel_data.costs = costs[pixel_data.cell];
  pixel_data.penalties = is_back ? penalties[pixel_data.cell] : (uint4)0;
  pixel_data.grey = guide[(band.top + cursor.y) * band.width + cursor.x];
  pixel_data.is_start = cursor.is_start;
  return pixel_data;
}

/// A path's cost is the pixel's own plus a penalty. Each family stores only the sum of its forward and
/// backward penalties. The steps along a line are serial, so loads are issued two steps ahead, or one if
/// lean.
FOUR_WAVES
kernel_of(GROUP, 1) void follow_paths(global const uint4* costs, global const uchar* guide, Band band,
                                      Smoothness smoothness, global uint4* all_penalties) {
  local int minima[2][GROUP], first_costs[2][GROUP + 1], last_costs[2][GROUP + 1];
  int item = get_local_id(0);
  const int part = item % PARTS, family = group_index(1);
  const int line = group_index(0) * lines_per_group + item / PARTS, length = line_length(band, family);
  if (group_index(0) * lines_per_group >= line_count(band, family)) return;
  const int is_working = item < lines_per_group * PARTS && line < line_count(band, family);
  global uint4* penalties = all_penalties + family * band.rows * band.width * PARTS;

  int path[each], turn = 0, grey = 0;
  UNROLL for (int i = 0; i < each; ++i) path[i] = 0;
  ROLLED_IF_LEAN for (int is_back = 0; is_back < 2; ++is_back) {
    PathCursor cursor = path_start(band, family, is_working ? line : 0, is_back);
    PathPixel now = load_path_pixel(cursor, part, is_back & is_working, costs, penalties, guide, band);
    if (!LEAN && length > 1) cursor = next_on_path(cursor, band);
    PathPixel next =
        LEAN ? now : load_path_pixel(cursor, part, is_back & is_working, costs, penalties, guide, band);

    for (int done = 0; done < length; ++done, turn ^= 1) {
      if (done + (LEAN ? 1 : 2) < length)
        cursor = next_on_path(cursor, band);  // Never read another line's cells.
      const PathPixel later =
          load_path_pixel(cursor, part, is_back & is_working, costs, penalties, guide, band);
      SETTLE(item);
      int best = path[0];
      UNROLL for (int i = 1; i < each; ++i) best = min(best, path[i]);
      minima[turn][item] = best;
      first_costs[turn][item] = path[0];
      last_costs[turn][item + 1] = path[each - 1];
      barrier(CLK_LOCAL_MEM_FENCE);
      UNROLL for (int i = 0; i < PARTS; ++i) best =
          min(best, minima[turn][min(item - part, GROUP - PARTS) + i]);
      SETTLE(best);
      int below = part > 0 ? last_costs[turn][item] : absent_cost;
      const int beyond = part < PARTS - 1 && is_working ? first_costs[turn][item + 1] : absent_cost;

      const int step = now.is_start ? 0 : smoothness.step;
      const int jump = now.is_start ? 0 : jump_penalty(smoothness, abs(now.grey - grey));
      int own[each], penalty[each];
      unpack(own, now.costs);
      UNROLL for (int i = 0; i < each; ++i) {
        const int above = i < each - 1 ? path[min(i + 1, each - 1)] : beyond;
        penalty[i] = min(min(min(below, above) + step, path[i]) - best, jump);
        below = path[i];
        path[i] = own[i] + penalty[i];
        SETTLE(path[i]);
      }
      if (is_working) penalties[now.cell] = now.penalties + packed(penalty);
      grey = now.grey;
      now = LEAN ? later : next;
      next = later;
    }
  }
}

kernel_of(GROUP, 1) void pick_levels(global const uint4* costs, global const uint4* penalties, Band band,
                                     Smoothness smoothness, global Pick* picks) {
  local int keys[GROUP], rivals[GROUP];
  local short around[lines_per_group + 1][3];
  const int item = get_local_id(0), part = item % PARTS, slot = min(item / PARTS, (int)lines_per_group);
  const int pixel = group_index(0) * lines_per_group + slot, pixels = band.kept_rows * band.width;
  const int cell = ((band.first_kept - band.top) * band.width + min(pixel, pixels - 1)) * PARTS + part;
  const int is_working = slot < lines_per_group && pixel < pixels, first = min(item - part, GROUP - PARTS);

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
