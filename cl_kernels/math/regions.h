// Connected regions of a bit mask, by union-find over the runs of ones within each word. A run's label
// is the index of its first bit, and a region's root is its first run in reading order.
//
// The including file defines  int find_root(GLOBAL int* parents, int label)  and
// void unite(GLOBAL int* parents, int a, int b): atomic on a device, plain on the host.
#pragma once

#include "cl_kernels/math/bit_mask.h"
#include "cl_kernels/records/motion_settings.h"

MATH_BEGIN

MATH int find_root(GLOBAL int* parents, int label);
MATH void unite(GLOBAL int* parents, int a, int b);

MATH int run_label(int word_index, uint run) { return 32 * word_index + lowest_bit(run); }

/// Unites one word's runs with those that they touch to the left and above.
MATH void unite_word(GLOBAL int* parents, GLOBAL const uint* mask, MaskSize size, int column, int row,
                     uint flip) {
  const int index = row * size.words + column;
  const uint bits = mask_word(mask, size, column, row, flip);
  const uint left = mask_word(mask, size, column - 1, row, flip);
  const uint above = mask_word(mask, size, column, row - 1, flip);
  if (bits & left >> 31) unite(parents, 32 * index, 32 * (index - 1) + run_start(left, 31));
  FOR_EACH_RUN (contact, bits & above) {
    const int bit = lowest_bit(contact);
    unite(parents, 32 * index + run_start(bits, bit), 32 * (index - size.words) + run_start(above, bit));
  }
}

/// Whether a run lies on the mask's border.
MATH int touches_border(uint run, MaskSize size, int column, int row) {
  return row == 0 || row == size.height - 1 || (column == 0 && (run & 1U)) ||
         (column == size.words - 1 && (run >> ((size.width - 1) & 31)));
}

MATH RegionSums run_sums(uint run, uint strong, MaskSize size, int column, int row, RegionRules rules) {
  const int first = 32 * column + lowest_bit(run);
  RegionSums sums;
  sums.cells = popcount(run);
  sums.strong_cells = popcount(run & strong);
  sums.left = first_pixel_of_cell(first, rules.level, size.width, rules.frame_width);
  sums.right = first_pixel_of_cell(first + sums.cells, rules.level, size.width, rules.frame_width);
  sums.top = first_pixel_of_cell(row, rules.level, size.height, rules.frame_height);
  sums.bottom = first_pixel_of_cell(row + 1, rules.level, size.height, rules.frame_height);
  sums.area = (sums.right - sums.left) * (sums.bottom - sums.top);
  return sums;
}

/// Hysteresis: a region is kept only if enough of its cells have strong evidence.
MATH int region_is_kept(RegionSums sums, RegionRules rules) {
  return sums.area >= rules.min_area && sums.strong_cells > 0 &&
         (rules.cells_per_strong == 0 || sums.strong_cells > (sums.cells - 1) / rules.cells_per_strong);
}

MATH Region region_of(RegionSums sums) {
  const Region region = {sums.left, sums.top, sums.right - sums.left, sums.bottom - sums.top, sums.area};
  return region;
}

MATH_END
