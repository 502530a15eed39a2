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

kernel void find_extrema(global const float* space, Octave octave, KeypointRule rule, global Keypoint* found,
                         int max_found, global int* tally) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (min(min(x, y), min(octave.width - 1 - x, octave.height - 1 - y)) < keypoint_border) return;
  float levels[octave_levels];
  UNROLL for (int i = 0; i < octave_levels; ++i) levels[i] =
      space[level_offset(octave, i) + y * octave.pitch + x];

  // First compare with the layers above and below, which needs no further loads and rules out most pixels.
  int layers = 0;
  UNROLL for (int i = 1; i <= octave_layers; ++i) {
    const float below = levels[i] - levels[i - 1], own = levels[i + 1] - levels[i];
    const float above = levels[i + 2] - levels[i + 1], min_strength = CANDIDATE_SHARE * rule.contrast;
    layers |=
        (own >= fmax(fmax(below, above), min_strength) || own <= fmin(fmin(below, above), -min_strength))
        << i;
  }
  for (; layers != 0; layers &= layers - 1) {
    const Keypoint keypoint = keypoint_at(space, octave, x, y, 31 - clz(layers & -layers), rule);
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
