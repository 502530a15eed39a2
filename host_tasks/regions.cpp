// A mask has a few thousand runs, so one thread labels them in tens of microseconds.
#include "cl_kernels/math/regions.h"

#include "host_tasks/motion.hpp"

MATH_BEGIN

MATH int find_root(int* parents, int label) {
  while (parents[label] != label) label = parents[label] = parents[parents[label]];
  return label;
}

MATH void unite(int* parents, int a, int b) {
  a = find_root(parents, a);
  b = find_root(parents, b);
  parents[max(a, b)] = min(a, b);
}

MATH_END

namespace marey::host {

using namespace math;

namespace {

struct Run {
  uint bits;
  int column, row;
  int index;  ///< The index of its word in the mask.
  int root;
  [[nodiscard]] bool is_root() const { return root == run_label(index, bits); }
};

/// All runs in reading order, so that a root comes before the rest of its region.
std::span<const Run> label_runs(HostContext& host, const uint* mask, MaskSize size, uint flip) {
  const std::int64_t words = std::int64_t{size.words} * size.height;
  int* parents = host.scratch<int>(32 * words).data();
  const auto runs = host.scratch<Run>(16 * words);
  std::size_t count = 0;
  for (int row = 0, index = 0; row < size.height; ++row) {
    for (int column = 0; column < size.words; ++column, ++index) {
      FOR_EACH_RUN (run, mask_word(mask, size, column, row, flip)) {
        parents[run_label(index, run)] = run_label(index, run);
        runs[count++] = {run, column, row, index, 0};
      }
      unite_word(parents, mask, size, column, row, flip);
    }
  }
  for (Run& run : runs.first(count)) run.root = find_root(parents, run_label(run.index, run.bits));
  return runs.first(count);
}

}  // namespace

template <>
void fill_holes<this_isa>(HostContext& host, const uint* mask, MaskSize size, uint* filled) {
  const auto background = label_runs(host, mask, size, ~0U);
  const auto open = host.scratch<bool>(std::int64_t{32} * size.words * size.height);
  for (const Run& run : background) {
    if (run.is_root()) open[run.root] = false;
    if (touches_border(run.bits, size, run.column, run.row) != 0) open[run.root] = true;
  }
  std::copy_n(mask, size.words * size.height, filled);
  for (const Run& run : background) {
    if (!open[run.root]) filled[run.index] |= run.bits;
  }
}

template <>
void find_regions<this_isa>(HostContext& host, const uint* mask, const uint* strong, MaskSize size,
                            RegionRules rules, uint* kept, ListView<Region> regions) {
  const auto runs = label_runs(host, mask, size, 0U);
  const auto sums = host.scratch<RegionSums>(std::int64_t{16} * size.words * size.height);
  for (const Run& run : runs) {
    const RegionSums part = run_sums(run.bits, strong[run.index], size, run.column, run.row, rules);
    RegionSums& all = sums[run.root / 2];
    all = run.is_root() ? part
                        : RegionSums{min(all.left, part.left),
                                     all.top,
                                     max(all.right, part.right),
                                     part.bottom,
                                     all.area + part.area,
                                     all.cells + part.cells,
                                     all.strong_cells + part.strong_cells};
  }
  std::fill_n(kept, size.words * size.height, 0U);
  regions.resize(0);
  for (const Run& run : runs) {
    if (region_is_kept(sums[run.root / 2], rules) == 0) continue;
    kept[run.index] |= run.bits;
    if (run.is_root() && regions.capacity() > 0) regions.push_back(region_of(sums[run.root / 2]));
  }
}

}  // namespace marey::host
