#define GROUP 128
#include "cl_kernels/group/collectives.h"
#include "cl_kernels/group/list.h"
#include "cl_kernels/group/patch_samples.h"

enum { inner = descriptor_side - 2, gradients_each = (inner * inner + GROUP - 1) / GROUP };

/// A group for each keypoint, and an item for each of its 128 values.
FOUR_WAVES
kernel_of(GROUP, 1) void describe(global const float* space, ScaleSpaceLayout layout,
                                  global const List* keypoints, int is_rooted, global List* descriptors) {
  // The samples, their gradients, the rows' bins and the scratch of the sums take turns in this memory.
  local float samples[2 * inner * inner] __attribute__((aligned(16)));
  local float2* const gradients = (local float2*)samples;
  local float(*const row_bins)[GROUP + 4] = (local float(*)[GROUP + 4]) samples;
  local float weights[descriptor_side];
  const int index = group_index(0), item = get_local_id(0);
  if (get_global_id(0) == 0) {
    descriptors->count = keypoints->count;
    descriptors->overflow = keypoints->overflow;
  }
  if (index >= keypoints->count) return;

  const Patch patch =
      patch_around(space, layout, ITEMS(Keypoint, keypoints)[index], descriptor_side, DESCRIPTOR_SPACING);
  sample_patch(patch, descriptor_side, GROUP, samples);
  if (item < descriptor_side) weights[item] = patch_weight(item, descriptor_side, DESCRIPTOR_SIGMA);
  SYNC();
  float2 own[gradients_each];
  UNROLL for (int k = 0; k < gradients_each; ++k) {
    const int i = min(item + k * GROUP, inner * inner - 1);
    const int x = 1 + i % inner, y = 1 + i / inner;
    local const float* at = samples + y * descriptor_side + x;
    const PolarGradient gradient = polar_gradient(at[-1], at[1], at[-descriptor_side], at[descriptor_side]);
    own[k] = (float2)(descriptor_direction(gradient), gradient.size * weights[x] * weights[y]);
    SETTLE(own[k]);
  }
  SYNC();
  UNROLL for (int k = 0; k < gradients_each; ++k) {
    if (item + k * GROUP < inner * inner) gradients[item + k * GROUP] = own[k];
  }
  SYNC();

  // First an item pools one row of samples for one column of cells, and then a cell's rows for one direction.
  float2 row[2 * cell_samples];
  UNROLL for (int x = 0; x < 2 * cell_samples; ++x) row[x] =
      gradients[min(item / 4, inner - 1) * inner + item % 4 * cell_samples + x];
  SYNC();
  UNROLL for (int direction = 0; direction < 8; ++direction) row_bins[direction][item] = 0.0f;
  if (item < 4 * inner) {
    UNROLL for (int x = 0; x < 2 * cell_samples; ++x) {
      const float2 gradient = row[x];
      const int direction = gradient.x;
      const float weight = share_of_cell(x) * gradient.y, onwards = weight * (gradient.x - direction);
      row_bins[direction & 7][item] += weight - onwards;
      row_bins[(direction + 1) & 7][item] += onwards;
    }
  }
  SYNC();
  float bin = 0.0f;
  UNROLL for (int y = 0; y < 2 * cell_samples; ++y) bin +=
      share_of_cell(y) * row_bins[item % 8][(item / 32 * cell_samples + y) * 4 + item / 8 % 4];

  SYNC();
  local float* const scratch = samples;
  float sums[2] = {bin * bin};
  group_sums(sums, 1, scratch, 2);
  bin = capped_bin(bin, sums[0]);
  sums[0] = bin;
  sums[1] = bin * bin;
  group_sums(sums, 2, scratch, 2);
  ITEMS(Descriptor, descriptors)[index].bins[item] = descriptor_byte(bin, sums[0], sums[1], is_rooted);
}
