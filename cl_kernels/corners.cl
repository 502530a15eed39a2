// Corner detection and selection, without leaving the device. The result is that of the serial rule
// "take the strongest, drop all within the minimum distance, repeat": a peak is accepted once every
// stronger peak near it is rejected, and rejected once one of them is accepted.
//
// No two peaks touch, so a map with an entry for each 2x2 block holds them all: the score's bits, with
// the position inside the block in the lowest two.
#pragma OPENCL FP_CONTRACT OFF
#define GROUP 256
#include "cl_kernels/group/collectives.h"
#include "cl_kernels/group/list.h"
#include "cl_kernels/math/corners.h"
#include "cl_kernels/records/motion_settings.h"

#define TILE_X 64
#define TILE_Y 16

enum { undecided, accepted, rejected };

kernel_of(GROUP, 1) void reset(global uint* tally) {
  for (int i = get_local_id(0); i < sizeof(CornerTally) / sizeof(uint); i += GROUP) tally[i] = 0;
}

typedef struct {
  float2 gradients[TILE_Y + 4][TILE_X + 4];
  union {  // The pixels are done with before the first score is written.
    float scores[TILE_Y + 2][TILE_X + 2];
    uchar pixels[TILE_Y + 6][TILE_X + 8];
  };
} Tile;

/// The scores of the group's pixels, and of one more on each side.
MATH void score_tile(global const uchar* image, int2 size, int harris, local Tile* tile) {
  const int item = get_local_id(1) * 32 + get_local_id(0);
  const int x0 = group_index(0) * TILE_X, y0 = group_index(1) * TILE_Y;
  UNROLL for (int i = item, pass = 0; pass < ((TILE_X + 6) * (TILE_Y + 6) + 255) / 256; i += 256, ++pass) {
    const int tx = i % (TILE_X + 6), ty = i / (TILE_X + 6);
    const int at = clamp(y0 - 3 + ty, 0, size.y - 1) * size.x + clamp(x0 - 3 + tx, 0, size.x - 1);
    if (ty < TILE_Y + 6) tile->pixels[ty][tx] = image[at];
  }
  SYNC();

  for (int i = item; i < (TILE_X + 4) * (TILE_Y + 4); i += 256) {
    const int x = i % (TILE_X + 4), y = i / (TILE_X + 4);
    const int falling = tile->pixels[y + 2][x + 2] - tile->pixels[y][x],
              rising = tile->pixels[y][x + 2] - tile->pixels[y + 2][x];
    tile->gradients[y][x] =
        (float2)(falling + rising + 2 * (tile->pixels[y + 1][x + 2] - tile->pixels[y + 1][x]),
                 falling - rising + 2 * (tile->pixels[y + 2][x + 1] - tile->pixels[y][x + 1]));
  }
  SYNC();

  for (int i = item; i < (TILE_X + 2) * (TILE_Y + 2); i += 256) {
    const int x = i % (TILE_X + 2), y = i / (TILE_X + 2);
    float xx = 0.0f, xy = 0.0f, yy = 0.0f;
    UNROLL for (int k = 0; k < 9; ++k) {
      // These sums are integers below 2^24, so fused multiply-add gives the same bits.
      const float2 g = tile->gradients[y + k / 3][x + k % 3];
      xx = mad(g.x, g.x, xx);
      xy = mad(g.x, g.y, xy);
      yy = mad(g.y, g.y, yy);
    }
    tile->scores[y][x] = corner_score(xx, xy, yy, harris);
  }
  SYNC();
}

kernel_of(32, 8) void respond(global const uchar* image, int2 size, int harris, global float* response) {
  local Tile tile;
  score_tile(image, size, harris, &tile);
  UNROLL for (int sub = 0; sub < 4; ++sub) {
    const int tx = get_local_id(0) + 32 * (sub % 2), ty = get_local_id(1) + 8 * (sub / 2);
    const int x = group_index(0) * TILE_X + tx, y = group_index(1) * TILE_Y + ty;
    const int is_inner = min(x, y) >= score_margin && x < size.x - score_margin && y < size.y - score_margin;
    if (x < size.x && y < size.y) response[y * size.x + x] = is_inner ? tile.scores[ty + 1][tx + 1] : 0.0f;
  }
}

kernel_of(32, 8) void find_peaks(global const uchar* image, global const uchar* mask, int2 size, int has_mask,
                                 int harris, global uint* peaks, global uint* states, global uint* queue,
                                 global CornerTally* tally) {
  local Tile tile;
  local uint found, best, first_slot;
  const int item = get_local_id(1) * 32 + get_local_id(0);
  const int x0 = group_index(0) * TILE_X, y0 = group_index(1) * TILE_Y;
  if (item == 0) found = best = 0;
  score_tile(image, size, harris, &tile);
  local const float(*scores)[TILE_X + 2] = tile.scores;

  // Each item handles one 2x2 block.
  uint peak = 0;
  UNROLL for (int sub = 0; sub < 4; ++sub) {
    const int tx = 2 * get_local_id(0) + sub % 2, ty = 2 * get_local_id(1) + sub / 2;
    const int x = x0 + tx, y = y0 + ty;
    const float before =
        fmax(fmax(scores[ty][tx], scores[ty][tx + 1]), fmax(scores[ty][tx + 2], scores[ty + 1][tx]));
    const float after = fmax(fmax(scores[ty + 1][tx + 2], scores[ty + 2][tx]),
                             fmax(scores[ty + 2][tx + 1], scores[ty + 2][tx + 2]));
    const float score = scores[ty + 1][tx + 1];
    if (is_peak(score, before, after) && min(x, y) >= corner_margin && x < size.x - corner_margin &&
        y < size.y - corner_margin && (!has_mask || mask[y * size.x + x])) {
      peak = as_uint(score) | sub;
    }
  }
  const int blocks_x = (size.x + 1) / 2;
  const int block = get_global_id(1) * blocks_x + get_global_id(0);
  if (get_global_id(0) < blocks_x && 2 * get_global_id(1) < size.y) {
    peaks[block] = peak;
    if (peak) states[block] = undecided;
  }
  uint slot = 0;
  if (peak) {
    slot = atomic_inc(&found);
    atomic_max(&best, peak & ~3U);
  }
  SYNC();
  if (item == 0 && found) {
    first_slot = atomic_add(&tally->queued[0], found);
    atomic_max(&tally->best_score, best);
  }
  SYNC();
  if (peak) queue[first_slot + slot] = block;
}

MATH int2 position_of(uint peak, int block_x, int block_y) {
  return (int2)(2 * block_x + (peak & 1), 2 * block_y + (peak >> 1 & 1));
}

MATH int is_stronger(uint a, int2 a_at, uint b, int2 b_at) {
  if (a >> 2 != b >> 2) return a > b;
  return a_at.y != b_at.y ? a_at.y < b_at.y : a_at.x < b_at.x;
}

/// The undecided, stronger peaks within the minimum distance of a peak: one bit for each of 8x8 blocks.
typedef struct {
  ulong bits;
  int first_block;
  int are_all;  ///< No other window of 8x8 blocks has any.
} StrongerPeaks;

MATH int lowest_of(ulong bits) { return 63 - (int)clz(bits & -bits); }

MATH StrongerPeaks stronger_peaks_in(global const uint* peaks, int2 first, int2 last, uint peak, int2 at,
                                     CornerSelection s) {
  // Most blocks are ruled out by their scores alone, with all loads in flight together.
  ulong strong = 0;
  UNROLL for (int y = 0; y < 8; ++y) {
    global const uint* row = peaks + min(first.y + y, last.y) * s.blocks_x + first.x;
    uint bits = 0;
    UNROLL for (int x = 0; x < 8; ++x) bits |= (uint)(row[x] >= (peak & ~3U)) << x;
    if (first.y + y <= last.y) strong |= (ulong)(bits & 255 >> max(first.x + 7 - last.x, 0)) << 8 * y;
  }

  StrongerPeaks stronger = {0, first.y * s.blocks_x + first.x, 0};
  for (; strong; strong &= strong - 1) {
    const int x = first.x + lowest_of(strong) % 8, y = first.y + lowest_of(strong) / 8;
    const uint other = peaks[y * s.blocks_x + x];
    const int2 other_at = position_of(other, x, y), apart = other_at - at;
    if (apart.x * apart.x + apart.y * apart.y < s.distance2 && is_stronger(other, other_at, peak, at))
      stronger.bits |= strong & -strong;
  }
  return stronger;
}

/// A peak's state given its stronger neighbours; rejected ones are dropped from `stronger`. An atomic read is
/// slow, so four are issued at once.
MATH uint state_given(StrongerPeaks* stronger, global uint* states, CornerSelection s) {
  for (ulong rest = stronger->bits; rest;) {
    ulong asked[4];
    uint theirs[4];
    UNROLL for (int i = 0; i < 4; ++i) {
      asked[i] = rest & -rest;
      rest ^= asked[i];
      const int bit = lowest_of(asked[i]);
      theirs[i] = asked[i] ? atomic_or(&states[stronger->first_block + bit / 8 * s.blocks_x + bit % 8], 0U)
                           : rejected;
    }
    UNROLL for (int i = 0; i < 4; ++i) {
      if (theirs[i] == accepted) return rejected;
      if (theirs[i] == rejected) stronger->bits ^= asked[i];
    }
  }
  return stronger->bits ? undecided : accepted;
}

/// Finds a peak's state. `awaited` starts empty, and caches the undecided neighbours for the next call.
MATH uint find_state(int block, StrongerPeaks* awaited, global const uint* peaks, global uint* states,
                     CornerSelection s) {
  if (awaited->are_all) return state_given(awaited, states, s);
  const int2 own = (int2)(block % s.blocks_x, block / s.blocks_x);
  // Oclgrind misreads a scalar bound on a vector.
  const int2 first = max(own - s.reach, (int2)(0)),
             last = min(own + s.reach, (int2)(s.blocks_x, s.blocks_y) - 1);
  const uint peak = peaks[block];
  int open_windows = 0;
  for (int y = first.y; y <= last.y; y += 8) {
    for (int x = first.x; x <= last.x; x += 8) {
      StrongerPeaks stronger =
          stronger_peaks_in(peaks, (int2)(x, y), last, peak, position_of(peak, own.x, own.y), s);
      const uint state = state_given(&stronger, states, s);
      if (state == rejected) return rejected;
      if (state == undecided) {
        *awaited = stronger;
        ++open_windows;
      }
    }
  }
  awaited->are_all = open_windows == 1;
  return open_windows > 0 ? undecided : accepted;
}

/// The histogram bin of a score: 128 bins for each halving below the best score.
MATH uint bin_of(uint peak, uint best_score) {
  return min((best_score - (peak & ~3U)) >> 16, (uint)corner_bins - 1);
}

/// Finds and publishes a peak's state. An accepted peak is appended to `winners`, with its index in its bin.
MATH uint decide(int block, StrongerPeaks* awaited, global const uint* peaks, global uint* states,
                 global uint2* winners, global CornerTally* tally, CornerSelection s) {
  const uint state = find_state(block, awaited, peaks, states, s);
  if (state != undecided) atomic_xchg(&states[block], state);
  if (state == accepted) {
    const uint place = atomic_inc(&tally->bins[bin_of(peaks[block], tally->best_score)]);
    winners[atomic_inc(&tally->accepted)] = (uint2)(block, place);
  }
  return state;
}

// An item never waits for another: it tries a few times, and queues an undecided peak for the next round.
kernel void select_round(global const uint* peaks, global uint* states, global const uint* queue,
                         global uint* next_queue, global uint2* winners, global CornerTally* tally,
                         CornerSelection s, int round, int attempts, uint items) {
  if (get_global_id(0) >= items) return;
  const float min_score = as_float(tally->best_score) * s.quality;
  for (uint i = get_global_id(0); i < tally->queued[round]; i += items) {
    const int block = queue[i];
    uint state = as_float(peaks[block] & ~3U) > min_score ? undecided : rejected;
    StrongerPeaks awaited = {0};
    for (int attempt = 0; attempt < attempts; ++attempt) {
      if (state == undecided) state = decide(block, &awaited, peaks, states, winners, tally, s);
    }
    if (state == undecided) next_queue[atomic_inc(&tally->queued[round + 1])] = block;
  }
}

// One group decides the remaining peaks, however long their chains of dependence, and then lays out the bins.
kernel_of(GROUP, 1) void select_rest(global const uint* peaks, global uint* states, global const uint* queue,
                                     global uint2* winners, global CornerTally* tally, CornerSelection s,
                                     int rounds, global List* corners, uint capacity) {
  local int scratch[SCAN_SCRATCH];
  const uint queued = tally->queued[rounds];
  // Each pass decides the strongest of those that wait. If it does not, the driver is at fault, and must not
  // hang.
  int waiting = INT_MAX, waited;
  do {
    waited = waiting;
    int mine = 0;
    for (uint i = get_local_id(0); i < queued; i += GROUP) {
      if (atomic_or(&states[queue[i]], 0U) == undecided) {
        StrongerPeaks awaited = {0};
        mine += decide(queue[i], &awaited, peaks, states, winners, tally, s) == undecided;
      }
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
    group_scan(mine, &waiting, scratch);
  } while (waiting > 0 && waiting < waited);

  global uint* bins = tally->bins + get_local_id(0) * (corner_bins / GROUP);
  uint counts[corner_bins / GROUP];
  int mine = 0, total;
  UNROLL for (int i = 0; i < corner_bins / GROUP; ++i) mine += counts[i] = atomic_or(&bins[i], 0U);
  uint start = group_scan(mine, &total, scratch);
  UNROLL for (int i = 0; i < corner_bins / GROUP; ++i) {
    bins[i] = start;
    // Only the bins up to the one in which the list fills need sorting.
    if (start < capacity && start + counts[i] >= capacity) tally->ranked = start + counts[i];
    start += counts[i];
  }
  if (get_local_id(0) == 0) {
    tally->bins[corner_bins] = total;
    if (total < capacity) tally->ranked = total;
    resize_list(corners, total, capacity);
  }
}

kernel void gather_bins(global const uint* peaks, global const uint2* winners,
                        global const CornerTally* tally, CornerSelection s, global uint2* binned) {
  for (uint i = get_global_id(0); i < tally->accepted; i += get_global_size(0)) {
    const uint block = winners[i].x, peak = peaks[block];
    const uint place = tally->bins[bin_of(peak, tally->best_score)] + winners[i].y;
    const int2 at = position_of(peak, block % s.blocks_x, block / s.blocks_x);
    if (place < tally->ranked) binned[place] = (uint2)(peak & ~3U, at.y << 16 | at.x);
  }
}

// A corner's rank is its bin's start plus the number of stronger ones in the bin.
kernel void rank_in_bins(global const uint2* binned, global const CornerTally* tally, global List* corners) {
  for (uint i = get_global_id(0); i < tally->ranked; i += get_global_size(0)) {
    const uint2 mine = binned[i];
    const uint bin = bin_of(mine.x, tally->best_score), end = tally->bins[bin + 1];
    uint rank = tally->bins[bin];
    for (uint j = rank; j < end; ++j)
      rank += binned[j].x > mine.x || (binned[j].x == mine.x && binned[j].y < mine.y);
    const Corner corner = {mine.y & 0xffff, mine.y >> 16, as_float(mine.x)};
    if (rank < corners->count) ITEMS(Corner, corners)[rank] = corner;
  }
}
