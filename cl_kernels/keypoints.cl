// Keypoints are appended in any order, and then sorted: into bins by strength, and by rank within a bin.
#define GROUP 256
#include "cl_kernels/group/collectives.h"
#include "cl_kernels/group/list.h"
#include "cl_kernels/math/keypoints.h"

// `tally` holds each bin's count, which later becomes its start and then its end. The total follows the bins.
#define FOUND strength_bins

static inline int bin_of(Keypoint keypoint) {
  return clamp((as_int(1.0f) - as_int(keypoint.strength)) >> 15, 0, strength_bins - 1);
}

kernel void clear_tally(global int* tally) {
  if (get_global_id(0) <= FOUND) tally[get_global_id(0)] = 0;
}

enum { tile_width = 64, tile_height = 16, tile_samples = tile_width * tile_height * octave_layers };

/// An item compares four pixels with the layers above and below, which rules out most. The group then shares
/// the rest among its items.
FOUR_WAVES
kernel_of(GROUP, 1) void find_extrema(global const float* space, ScaleSpaceLayout layout, KeypointRule rule,
                                      global Keypoint* found, int max_found, global int* tally) {
  local ushort candidates[tile_samples];
  local int count;
  const int item = get_local_id(0);
  if (item == 0) count = 0;
  SYNC();
  const OctaveTile tile = octave_tile(layout, 0, group_index(0), tile_width, tile_height);
  const Octave octave = tile.octave;
  const int x = tile.left + 4 * item % tile_width, y = tile.top + 4 * item / tile_width;
  if (x < octave.width && y >= keypoint_border && y < octave.height - keypoint_border) {
    float levels[octave_levels][4];
    UNROLL for (int i = 0; i < octave_levels; ++i) {
      const float4 four = *(global const float4*)(space + level_offset(octave, i) + y * octave.pitch + x);
      levels[i][0] = four.x;
      levels[i][1] = four.y;
      levels[i][2] = four.z;
      levels[i][3] = four.w;
    }
    UNROLL for (int sample = 0; sample < 4 * octave_layers; ++sample) {
      const int i = 1 + sample / 4, k = sample % 4;
      const float below = levels[i][k] - levels[i - 1][k], own = levels[i + 1][k] - levels[i][k];
      const float above = levels[i + 2][k] - levels[i + 1][k], min_strength = CANDIDATE_SHARE * rule.contrast;
      const int stands_out =
          own >= fmax(fmax(below, above), min_strength) || own <= fmin(fmin(below, above), -min_strength);
      if (stands_out && x + k >= keypoint_border && x + k < octave.width - keypoint_border)
        candidates[atomic_inc(&count)] = (4 * item + k) * 4 + i;
    }
  }
  SYNC();

  for (int i = item; i < count; i += GROUP) {
    const int pixel = candidates[i] / 4;
    const Keypoint keypoint = keypoint_at(space, octave, tile.left + pixel % tile_width,
                                          tile.top + pixel / tile_width, candidates[i] % 4, rule);
    if (keypoint.strength == 0.0f) continue;
    const int place = atomic_inc(tally + FOUND);
    if (place >= max_found) continue;
    found[place] = keypoint;
    atomic_inc(tally + bin_of(keypoint));
  }
}

kernel_of(GROUP, 1) void start_bins(global int* tally, int max_found, global List* keypoints, int capacity) {
  local int scratch[SCAN_SCRATCH];
  const int2 own = item_range(strength_bins);
  int sum = 0, total;
  for (int bin = own.x; bin < own.y; ++bin) sum += tally[bin];
  int start = group_scan(sum, &total, scratch);
  for (int bin = own.x; bin < own.y; ++bin) {
    const int count = tally[bin];
    tally[bin] = start;
    start += count;
  }
  if (get_local_id(0) > 0) return;
  resize_list(keypoints, total, capacity);
  keypoints->overflow |= tally[FOUND] > max_found;
  tally[FOUND] = total;
}

kernel void fill_bins(global const Keypoint* found, global int* tally, global Keypoint* binned) {
  for (int i = get_global_id(0); i < tally[FOUND]; i += get_global_size(0))
    binned[atomic_inc(tally + bin_of(found[i]))] = found[i];
}

kernel void rank_keypoints(global const Keypoint* binned, global const int* tally, global List* keypoints) {
  const int count = keypoints->count;
  for (int i = get_global_id(0); i < tally[FOUND]; i += get_global_size(0)) {
    const Keypoint own = binned[i];
    const int bin = bin_of(own), first = bin > 0 ? tally[bin - 1] : 0;
    int rank = first;
    for (int j = first; j < tally[bin] && rank < count; ++j)
      rank += j < i ? !comes_before(own, binned[j]) : comes_before(binned[j], own);
    if (rank < count) ITEMS(Keypoint, keypoints)[rank] = own;
  }
}
