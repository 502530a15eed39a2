// A pixel's levels are shared out among PARTS items, which hold sixteen each as eight pairs: levels 0 and 2,
// levels 1 and 3, levels 4 and 6, and so on.
#include "cl_kernels/math/paths.h"

#include "cl_kernels/math/packed.h"
#include "include/marey/records.h"

enum { each = 16, pairs = each / 2, lines_per_group = GROUP / PARTS / 2 };

MATH void unpack(uint* to, uint4 words) {
  const uint four[4] = {words.x, words.y, words.z, words.w};
  UNROLL for (int i = 0; i < 4; ++i) {
    to[2 * i] = even_bytes(four[i]);
    to[2 * i + 1] = odd_bytes(four[i]);
  }
}

MATH uint4 packed(const uint* from) {
  return (uint4)(from[0] + from[1] * 256, from[2] + from[3] * 256, from[4] + from[5] * 256,
                 from[6] + from[7] * 256);
}

/// As a pair.
MATH uint lowest_of(const uint* values) {
  const uint lowest = min_of_pairs(min_of_pairs(min_of_pairs(values[0], values[1]), values[2]),
                                   min_of_pairs(min_of_pairs(values[3], values[4]), values[5]));
  const uint both = min_of_pairs(min_of_pairs(values[6], values[7]), lowest);
  return min_of_pairs(both, pair_between(both, both));
}

/// Of a pixel's PARTS numbers, which begin at `first`.
MATH uint lowest_of_parts(local const uint* numbers, int first) {
  uint lowest = UINT_MAX;
#if PARTS % 4 == 0
  UNROLL for (int i = 0; i < PARTS / 4; ++i) {
    const uint4 four = ((local const uint4*)numbers)[first / 4 + i];
    lowest = min(min(lowest, min(four.x, four.y)), min(four.z, four.w));
    SETTLE(lowest);
  }
#else
  UNROLL for (int i = 0; i < PARTS; ++i) {
    lowest = min(lowest, numbers[first + i]);
    SETTLE(lowest);
  }
#endif
  return lowest;
}

/// Where an item will load next. Lines are padded at their end, so that both halves take whole turns of
/// loads.
typedef struct {
  int along, way;
  int pixel, pixel_step;
  int x, slant;  ///< Of a diagonal.
  int is_start;
} Walker;

MATH Walker walker_of(Band band, int family, int line, int is_back, int padded_length) {
  const int along = is_back ? padded_length - 1 : 0, way = is_back ? -1 : 1, slant = family_slant(family);
  const int x = family == 0 ? 0 : (line + slant * (along % band.width) + band.width) % band.width;
  const Walker walker = {along,
                         way,
                         family == 0 ? line * band.width + along : along * band.width + x,
                         way * (family == 0 ? 1 : band.width + slant),
                         x,
                         way * slant,
                         1};
  return walker;
}

MATH Walker walked_on(Walker walker, int width, int length) {
  const int x = walker.x + walker.slant, wrap = x < 0 ? width : x == width ? -width : 0;
  walker.is_start = wrap != 0 || walker.along >= length;
  walker.x = x + wrap;
  walker.pixel += walker.pixel_step + wrap;
  walker.along += walker.way;
  return walker;
}

typedef struct {
  uint4 costs, penalties;
  int cell;  ///< -1 in the padding.
  int grey, is_start;
} PathPixel;

MATH PathPixel load_path_pixel(Walker walker, int exists, int part, int adds, global const uint4* costs,
                               global const uint4* penalties, global const uchar* guide) {
  PathPixel loaded = {(uint4)0, (uint4)0, exists ? walker.pixel * PARTS + part : -1, 0, walker.is_start};
  if (exists) {
    loaded.costs = costs[loaded.cell];
    loaded.grey = guide[walker.pixel];
  }
  if (exists && adds) loaded.penalties = penalties[loaded.cell];
  return loaded;
}

/// A path's cost is the pixel's own plus a penalty. Each family stores only the sum of its forward and
/// backward penalties. The two directions start together and meet in the middle; from there on, each adds to
/// what the other has stored. The steps along a line are serial, so loads are issued AHEAD steps before their
/// use.
FOUR_WAVES
kernel_of(GROUP, 1) void follow_paths(global const uint4* costs, global const uchar* guide, Band band,
                                      Smoothness smoothness, global uint4* all_penalties) {
  local uint minima[2][GROUP] __attribute__((aligned(16)));
  local uint ends[2][GROUP + 2];
  local uchar jumps[grey_levels];
  int item = get_local_id(0);
  const int part = item % PARTS, family = group_index(1), length = line_length(band, family);
  const int line = group_index(0) * lines_per_group + item / PARTS / 2;
  if (group_index(0) * lines_per_group >= line_count(band, family)) return;
  const int is_working = item < 2 * lines_per_group * PARTS && line < line_count(band, family);
  const int half_length = (length + 2 * AHEAD - 1) / (2 * AHEAD) * AHEAD, end = is_working ? length : 0;
  global uint4* penalties = all_penalties + family * band.rows * band.width * PARTS;
  guide += band.top * band.width;
  for (int i = item; i < grey_levels; i += GROUP) jumps[i] = jump_penalty(smoothness, i);

  Walker walker = walker_of(band, family, line, item / PARTS % 2, 2 * half_length);
  uint path[pairs];
  UNROLL for (int i = 0; i < pairs; ++i) path[i] = 0;
  int grey = 0, turn = 0;
  _Pragma("unroll 1") for (int adds = 0; adds < 2; ++adds) {
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    PathPixel ahead[AHEAD];
    UNROLL for (int k = 0; k < AHEAD; ++k) {
      ahead[k] = load_path_pixel(walker, walker.along < end, part, adds, costs, penalties, guide);
      walker = walked_on(walker, band.width, length);
    }
    for (int left = half_length - AHEAD; left >= 0; left -= AHEAD) {
      UNROLL for (int k = 0; k < AHEAD; ++k) {
        turn = AHEAD % 2 == 0 ? k % 2 : turn ^ 1;
        SETTLE(item);
        minima[turn][item] = lowest_of(path);
        ends[turn][item + 1] = (path[0] & 0xffffU) | (path[pairs - 1] & 0xffff0000U);
        const PathPixel now = ahead[k];
        const uint step = pair_of(smoothness.step),
                   jump = now.is_start ? 0 : pair_of(jumps[abs(now.grey - grey)]);
        grey = now.grey;
        barrier(CLK_LOCAL_MEM_FENCE);

        const uint best = lowest_of_parts(minima[turn], min(item - part, (GROUP / PARTS - 1) * PARTS));
        uint before = part > 0 ? ends[turn][item] : pair_of(absent_cost);
        const uint beyond = part < PARTS - 1 && is_working ? ends[turn][item + 2] : pair_of(absent_cost);
        uint own[pairs], penalty[pairs];
        unpack(own, now.costs);
        UNROLL for (int i = 0; i < pairs; i += 2) {
          const uint even = path[i], odd = path[i + 1],
                     after = i + 2 < pairs ? path[(i + 2) % pairs] : beyond;
          const uint beside_even = min_of_pairs(pair_between(before, odd), odd),
                     beside_odd = min_of_pairs(even, pair_between(even, after));
          penalty[i] = min_of_pairs(min_of_pairs(beside_even + step, even), best + jump) - best;
          penalty[i + 1] = min_of_pairs(min_of_pairs(beside_odd + step, odd), best + jump) - best;
          before = odd;
          path[i] = own[i] + penalty[i];
          path[i + 1] = own[i + 1] + penalty[i + 1];
        }
        if (now.cell >= 0) penalties[now.cell] = now.penalties + packed(penalty);

        ahead[k] =
            load_path_pixel(walker, left > 0 && walker.along < end, part, adds, costs, penalties, guide);
        if (left > 0) walker = walked_on(walker, band.width, length);
      }
    }
  }
}

enum { pick_group = 256, pixels_per_group = pick_group / PARTS };

/// Where a level's total lies among its pixel's.
MATH int place_of_level(int level) { return (level & ~3) | (level & 1) << 1 | (level >> 1 & 1); }

/// All items add up the totals, and then one for each pixel looks at the parts around the lowest.
kernel_of(pick_group, 1) void pick_levels(global const uint4* costs, global const uint4* penalties, Band band,
                                          Smoothness smoothness, global Pick* picks) {
  local uint4 all_totals[pixels_per_group][2 * PARTS + 1];
  local ushort all_lowest[pixels_per_group][PARTS + 2];
  const int item = get_local_id(0), pixels = band.kept_rows * band.width;
  const int first_pixel = group_index(0) * pixels_per_group,
            count = min(pixels - first_pixel, (int)pixels_per_group);
  const int first_cell = ((band.first_kept - band.top) * band.width + first_pixel) * PARTS;

  if (item < count * PARTS) {
    uint4 families[4];
    UNROLL for (int family = 0; family < 4; ++family) families[family] =
        2 * family < smoothness.paths ? penalties[family * band.rows * band.width * PARTS + first_cell + item]
                                      : (uint4)0;
    uint sums[pairs];
    unpack(sums, costs[first_cell + item]);
    UNROLL for (int i = 0; i < pairs; ++i) {
      const uint is_absent = (sums[i] + pair_of(1)) >> 8 & pair_of(1);
      sums[i] = max(smoothness.paths, 1) * sums[i] + is_absent * no_rival;
    }
    UNROLL for (int family = 0; family < 4; ++family) {
      if (2 * family >= smoothness.paths) continue;
      uint penalty[pairs];
      unpack(penalty, families[family]);
      UNROLL for (int i = 0; i < pairs; ++i) sums[i] += penalty[i];
    }
    UNROLL for (int i = 0; i < pairs; ++i) sums[i] = min_of_pairs(sums[i], pair_of(no_rival));
    all_totals[item / PARTS][2 * (item % PARTS)] = (uint4)(sums[0], sums[1], sums[2], sums[3]);
    all_totals[item / PARTS][2 * (item % PARTS) + 1] = (uint4)(sums[4], sums[5], sums[6], sums[7]);
    all_lowest[item / PARTS][item % PARTS] = lowest_of(sums);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item >= count) return;

  local const ushort* totals = (local const ushort*)all_totals[item];
  int key = INT_MAX;
  for (int part = 0; part < PARTS; ++part) key = min(key, all_lowest[item][part] << 16 | part);
  const int best_part = key & 0xffff, total = key >> 16;
  int level = 0;
  UNROLL for (int i = each - 1; i >= 0; --i) level =
      totals[best_part * each + place_of_level(i)] == total ? i : level;
  const int near_part = clamp(best_part + (level < each / 2 ? -1 : 1), 0, PARTS - 1);
  level += best_part * each;

  int rival = no_rival;
  for (int part = 0; part < PARTS; ++part)
    rival = part != best_part && part != near_part ? min(rival, (int)all_lowest[item][part]) : rival;
  UNROLL for (int i = 0; i < 2 * each; ++i) {
    const int first = (i < each ? best_part : near_part) * each,
              other = totals[first + place_of_level(i % each)];
    rival = (uint)(first + i % each - level + 1) > 2 ? min(rival, other) : rival;
  }
  const int below = level > 0 ? totals[place_of_level(level - 1)] : no_rival;
  const int above = level < PARTS * each - 1 ? totals[place_of_level(level + 1)] : no_rival;
  const int cost = ((global const uchar*)(costs + first_cell + item * PARTS))[level];
  picks[band.first_kept * band.width + first_pixel + item] =
      pick_of(level, total, below, above, rival, cost, smoothness);
}
