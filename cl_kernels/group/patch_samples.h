#pragma once

#include "cl_kernels/math/patches.h"

/// Fills a square of samples, whose side is a multiple of 8. Neighbouring items take a block of 8 by 4, which
/// meets far fewer cache lines than a turned row does.
MATH void sample_patch(Patch patch, int side, int items, local float* samples) {
  for (int i = get_local_id(0); i < side * side; i += items) {
    const int x = i / 32 % (side / 8) * 8 + i % 8, y = i / (4 * side) * 4 + i / 8 % 4;
    samples[y * side + x] = patch_sample(patch, x, y);
  }
}
