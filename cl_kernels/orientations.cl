#define GROUP 256
#include "cl_kernels/group/collectives.h"
#include "cl_kernels/group/list.h"
#include "cl_kernels/math/patches.h"

enum { orientation_group = 64, inner = orientation_side - 2 };

/// A group for each keypoint. One item for each bin loops over all gradients, which needs no atomics.
kernel_of(orientation_group, 1) void find_orientations(global const float* space, ScaleSpaceLayout layout,
                                                       global const List* keypoints,
                                                       global Orientations* found) {
  local float samples[orientation_side * orientation_side];
  local float2 gradients[inner * inner];
  local float histogram[orientation_bins];
  const int index = group_index(0), item = get_local_id(0);
  if (index >= keypoints->count) return;

  const Patch patch =
      patch_around(space, layout, ITEMS(Keypoint, keypoints)[index], orientation_side, ORIENTATION_SPACING);
  for (int i = item; i < orientation_side * orientation_side; i += orientation_group)
    samples[i] = patch_sample(patch, i % orientation_side, to_real(i / orientation_side));
  SYNC();
  for (int i = item; i < inner * inner; i += orientation_group) {
    const int x = 1 + i % inner, y = 1 + i / inner;
    local const float* at = samples + y * orientation_side + x;
    const PolarGradient gradient = polar_gradient(at[-1], at[1], at[-orientation_side], at[orientation_side]);
    gradients[i] = (float2)(gradient.turn * orientation_bins,
                            gradient.size * patch_weight(x, orientation_side, ORIENTATION_SIGMA) *
                                patch_weight(y, orientation_side, ORIENTATION_SIGMA));
  }
  SYNC();
  if (item < orientation_bins) {
    float sum = 0.0f;
    for (int i = 0; i < inner * inner; ++i)
      sum += gradients[i].y * share_of_bin(gradients[i].x, item, orientation_bins);
    histogram[item] = sum;
  }
  SYNC();
  if (item == 0) {
    float bins[orientation_bins];
    UNROLL for (int i = 0; i < orientation_bins; ++i) bins[i] = histogram[i];
    found[index] = orientations_of(bins);
    if (repeats_keypoint(ITEMS(Keypoint, keypoints), index)) found[index].count = 0;
  }
}

kernel_of(GROUP, 1) void list_orientations(global const List* keypoints, global const Orientations* found,
                                           global List* oriented, int capacity) {
  local int scratch[SCAN_SCRATCH];
  const int2 own = item_range(keypoints->count);
  int sum = 0, total;
  for (int i = own.x; i < own.y; ++i) sum += found[i].count;
  int place = group_scan(sum, &total, scratch);
  for (int i = own.x; i < own.y; ++i) {
    for (int k = 0; k < found[i].count && place < capacity; ++k) {
      ITEMS(Keypoint, oriented)[place] = ITEMS(Keypoint, keypoints)[i];
      ITEMS(Keypoint, oriented)[place++].angle = found[i].angles[k];
    }
  }
  if (get_local_id(0) > 0) return;
  resize_list(oriented, total, capacity);
  oriented->overflow |= keypoints->overflow;
}
