// Connected components, for filling holes and for finding objects. An item handles one word of the mask.
#define GROUP 256
#include "cl_kernels/group/collectives.h"
#include "cl_kernels/group/list.h"
#include "cl_kernels/math/regions.h"

#define THIS_WORD                                                                            \
  const int index = get_global_id(0), column = index % size.words, row = index / size.words; \
  if (row >= size.height) return

// A parent's label only ever decreases, so items can compress each other's paths in any order.
MATH int find_root(global int* parents, int label) {
  int parent = atomic_or(&parents[label], 0);
  while (parent < label) {
    const int grandparent = atomic_or(&parents[parent], 0);
    if (grandparent < parent) atomic_min(&parents[label], grandparent);
    label = parent;
    parent = grandparent;
  }
  return label;
}

// Once all are united, this leaves the root as the parent, so that the next kernel needs no search.
MATH int attach_to_root(global int* parents, int label) {
  const int root = find_root(parents, label);
  if (root != label) atomic_min(&parents[label], root);
  return root;
}

MATH void unite(global int* parents, int a, int b) {
  while (a != b) {
    a = find_root(parents, a);
    b = find_root(parents, b);
    const int low = min(a, b), high = max(a, b);
    // If another item gave `high` a different parent first, that parent must be united too.
    const int displaced = atomic_min(&parents[high], low);
    a = low;
    b = displaced == high ? low : displaced;
  }
}

// Runs begin at least two bits apart, so half a label is enough to index their sums.
kernel void start_runs(global const uint* mask, MaskSize size, uint flip, global int* parents,
                       global RegionSums* sums) {
  THIS_WORD;
  const RegionSums nothing = {INT_MAX, INT_MAX, 0, 0, 0, 0, 0};
  FOR_EACH_RUN (run, mask_word(mask, size, column, row, flip)) {
    parents[run_label(index, run)] = run_label(index, run);
    sums[run_label(index, run) / 2] = nothing;
  }
}

kernel void unite_runs(global const uint* mask, MaskSize size, uint flip, global int* parents) {
  THIS_WORD;
  unite_word(parents, mask, size, column, row, flip);
}

// Counts, at each root of the background, its runs that lie on the border.
kernel void mark_open_background(global const uint* mask, MaskSize size, global int* parents,
                                 global RegionSums* sums) {
  THIS_WORD;
  FOR_EACH_RUN (run, mask_word(mask, size, column, row, ~0U)) {
    const int root = attach_to_root(parents, run_label(index, run));
    if (touches_border(run, size, column, row)) atomic_inc(&sums[root / 2].cells);
  }
}

kernel void fill_enclosed(global const uint* mask, MaskSize size, global const int* parents,
                          global const RegionSums* sums, global uint* filled) {
  THIS_WORD;
  uint bits = mask[index];
  FOR_EACH_RUN (run, mask_word(mask, size, column, row, ~0U)) {
    if (sums[parents[run_label(index, run)] / 2].cells == 0) bits |= run;
  }
  filled[index] = bits;
}

// Atomics on a large region's sums wait for each other, so only a run on its outline moves its box.
kernel void measure_regions(global const uint* mask, global const uint* strong, MaskSize size,
                            RegionRules rules, global int* parents, global RegionSums* sums) {
  THIS_WORD;
  const uint left = mask_word(mask, size, column - 1, row, 0),
             right = mask_word(mask, size, column + 1, row, 0),
             above = mask_word(mask, size, column, row - 1, 0),
             below = mask_word(mask, size, column, row + 1, 0);
  FOR_EACH_RUN (run, mask[index]) {
    const RegionSums part = run_sums(run, strong[index], size, column, row, rules);
    global RegionSums* whole_region = sums + attach_to_root(parents, run_label(index, run)) / 2;
    if (!(run & left >> 31)) atomic_min(&whole_region->left, part.left);
    if (!(run & above)) atomic_min(&whole_region->top, part.top);
    if (!(run & right << 31)) atomic_max(&whole_region->right, part.right);
    if (!(run & below)) atomic_max(&whole_region->bottom, part.bottom);
    atomic_add(&whole_region->area, part.area);
    atomic_add(&whole_region->cells, part.cells);
    if (part.strong_cells > 0) atomic_add(&whole_region->strong_cells, part.strong_cells);
  }
}

// Clears the runs of dropped regions, and marks the first bit of each kept one.
kernel void keep_regions(global const uint* mask, MaskSize size, RegionRules rules, global const int* parents,
                         global const RegionSums* sums, global uint* kept, global uint* roots) {
  const int index = get_global_id(0);
  if (index >= size.words * size.height) return;
  uint kept_bits = 0, root_bits = 0;
  FOR_EACH_RUN (run, mask[index]) {
    const int root = parents[run_label(index, run)];
    if (!region_is_kept(sums[root / 2], rules)) continue;
    kept_bits |= run;
    if (root == run_label(index, run)) root_bits |= 1U << lowest_bit(run);
  }
  kept[index] = kept_bits;
  roots[index] = root_bits;
}

kernel_of(GROUP, 1) void list_regions(global const uint* roots, int word_count, global const RegionSums* sums,
                                      global List* regions, int capacity) {
  local int scratch[SCAN_SCRATCH];
  const int2 mine = item_range(word_count);
  int count = 0, total;
  for (int index = mine.x; index < mine.y; ++index) count += popcount(roots[index]);
  int place = group_scan(count, &total, scratch);
  for (int index = mine.x; count > 0 && index < mine.y; ++index) {
    FOR_EACH_RUN (root, roots[index]) {
      if (place < capacity) ITEMS(Region, regions)[place] = region_of(sums[run_label(index, root) / 2]);
      ++place;
    }
  }
  if (get_local_id(0) == 0) resize_list(regions, total, capacity);
}
