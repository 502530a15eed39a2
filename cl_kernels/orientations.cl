#define GROUP 256
#include "cl_kernels/group/collectives.h"
#include "cl_kernels/group/list.h"
#include "cl_kernels/group/patch_samples.h"

enum { orientation_group = 64, inner = orientation_side - 2 };

/// A group for each keypoint. The histogram is in fixed point, so its sums do not depend on their order.
kernel_of(orientation_group, 1) void find_orientations(global const float* space, ScaleSpaceLayout layout,
                                                       global const List* keypoints,
                                                       global Orientations* found) {
  local float samples[orientation_side * orientation_side];
  local int histogram[orientation_bins];
  local float weights[orientation_side];
  const int index = group_index(0), item = get_local_id(0);
  if (index >= keypoints->count) return;

  const Patch patch =
      patch_around(space, layout, ITEMS(Keypoint, keypoints)[index], orientation_side, ORIENTATION_SPACING);
  sample_patch(patch, orientation_side, orientation_group, samples);
  if (item < orientation_bins) histogram[item] = 0;
  if (item < orientation_side) weights[item] = patch_weight(item, orientation_side, ORIENTATION_SIGMA);
  SYNC();
  for (int i = item; i < inner * inner; i += orientation_group) {
    const int x = 1 + i % inner, y = 1 + i / inner;
    local const float* at = samples + y * orientation_side + x;
    const PolarGradient gradient = polar_gradient(at[-1], at[1], at[-orientation_side], at[orientation_side]);
    const float place = gradient.turn * orientation_bins,
                weight = 0x1p25f * gradient.size * weights[x] * weights[y];
    const int bin = clamp((int)place, 0, orientation_bins - 1);
    atomic_add(histogram + bin, (int)(weight * (bin + 1 - place) + 0.5f));
    atomic_add(histogram + (bin + 1) % orientation_bins, (int)(weight * (place - bin) + 0.5f));
  }
  SYNC();
  if (item == 0) {
    float bins[orientation_bins];
    UNROLL for (int i = 0; i < orientation_bins; ++i) bins[i] = histogram[i];
    found[index] = orientations_of(bins);
    if (repeats_keypoint(ITEMS(Keypoint, keypoints), index)) found[index].count = 0;
  }
}

/// An item for each keypoint. Each group counts for itself what comes before it.
kernel_of(GROUP, 1) void list_orientations(global const List* keypoints, global const Orientations* found,
                                           global List* oriented, int capacity) {
  local int scratch[SCAN_SCRATCH];
  const int own = get_global_id(0), first = own - get_local_id(0),
            count = min((int)keypoints->count, capacity);
  if (first >= count && first > 0) return;
  int earlier = 0, in_group;
  for (int i = get_local_id(0); i < first; i += GROUP) earlier += found[i].count;
  group_scan(earlier, &earlier, scratch);
  SYNC();
  const int directions = own < count ? clamp(found[own].count, 0, (int)max_orientations) : 0;
  const int place = earlier + group_scan(directions, &in_group, scratch);
  for (int k = 0; k < directions && (uint)(place + k) < capacity; ++k) {
    ITEMS(Keypoint, oriented)[place + k] = ITEMS(Keypoint, keypoints)[own];
    ITEMS(Keypoint, oriented)[place + k].angle = found[own].angles[k];
  }
  if (own != max(count - 1, 0)) return;
  resize_list(oriented, earlier + in_group, capacity);
  oriented->overflow |= keypoints->overflow;
}
