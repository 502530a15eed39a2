#define GROUP 256
#include "cl_kernels/group/collectives.h"
#include "cl_kernels/group/list.h"
#include "cl_kernels/math/patches.h"

enum { compass_group = 64, inner = compass_side - 2 };

/// A group for each keypoint. Each bin has an item that goes through all slopes, which needs no atomics.
kernel_of(compass_group, 1) void find_orientations(global const float* space, ScaleSpaceLayout layout,
                                                   global const List* keypoints, global Orientations* found) {
  local float samples[compass_side * compass_side];
  local float2 slopes[inner * inner];
  local float histogram[compass_bins];
  const int index = get_group_id(0), item = get_local_id(0);
  if (index >= keypoints->count) return;

  const Patch patch =
      patch_around(space, layout, ITEMS(Keypoint, keypoints)[index], compass_side, COMPASS_SPACING);
  for (int i = item; i < compass_side * compass_side; i += compass_group)
    samples[i] = patch_sample(patch, i % compass_side, to_real(i / compass_side));
  SYNC();
  for (int i = item; i < inner * inner; i += compass_group) {
    const int x = 1 + i % inner, y = 1 + i / inner;
    local const float* at = samples + y * compass_side + x;
    const Slope slope = slope_between(at[-1], at[1], at[-compass_side], at[compass_side]);
    slopes[i] =
        (float2)(slope.turn * compass_bins, slope.size * patch_weight(x, compass_side, COMPASS_SIGMA) *
                                                patch_weight(y, compass_side, COMPASS_SIGMA));
  }
  SYNC();
  if (item < compass_bins) {
    float sum = 0.0f;
    for (int i = 0; i < inner * inner; ++i)
      sum += slopes[i].y * share_of_bin(slopes[i].x, item, compass_bins);
    histogram[item] = sum;
  }
  SYNC();
  if (item == 0) {
    float bins[compass_bins];
    UNROLL for (int i = 0; i < compass_bins; ++i) bins[i] = histogram[i];
    found[index] = orientations_of(bins);
    if (repeats_keypoint(ITEMS(Keypoint, keypoints), index)) found[index].count = 0;
  }
}

kernel_of(GROUP, 1) void list_orientations(global const List* keypoints, global const Orientations* found,
                                           global List* oriented, int capacity) {
  local int scratch[SCAN_SCRATCH];
  const int2 own = own_stretch(keypoints->count);
  int sum = 0, total;
  for (int i = own.x; i < own.y; ++i) sum += found[i].count;
  int place = group_scan(sum, &total, scratch);
  for (int i = own.x; i < own.y; ++i) {
    Keypoint keypoint = ITEMS(Keypoint, keypoints)[i];
    for (int k = 0; k < found[i].count && place < capacity; ++k) {
      keypoint.angle = found[i].angles[k];
      ITEMS(Keypoint, oriented)[place++] = keypoint;
    }
  }
  if (get_local_id(0) > 0) return;
  resize_list(oriented, total, capacity);
  oriented->overflow |= keypoints->overflow;
}
