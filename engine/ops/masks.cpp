#include "engine/ops/masks.hpp"

#include <climits>

#include "engine/ops/binding.hpp"
#include "host_tasks/motion.hpp"

namespace marey {
namespace {

/// What the bits are flipped by: erosion is the dilation of the inverted mask.
constexpr uint first_pass(MorphologyKind kind) {
  return kind == MorphologyKind::erode || kind == MorphologyKind::open ? ~0U : 0;
}

constexpr bool has_two_passes(MorphologyKind kind) { return kind >= MorphologyKind::close; }

MaskSize mask_size(Size size) { return {size.width, size.height, pieces(size.width, 32)}; }

Grid per_word(Size size) { return Grid::in_any_groups(BitMask::word_count(size), 64); }

RegionRules rules_of(const ops::FindRegions& op) {
  return {op.level, op.frame.width, op.frame.height, op.min_area_px, op.cells_per_strong};
}

/// Labels the runs of a mask, or with `flip` all ones those of its background.
struct DeviceLabels {
  DeviceLabels(DeviceContext& device, OnDevice<BitMask> mask, uint flip)
      : parents(device.scratch<int>(std::int64_t{32} * BitMask::word_count(mask.shape))),
        sums(device.scratch<RegionSums>(std::int64_t{16} * BitMask::word_count(mask.shape))) {
    device.launch(program, "start_runs", per_word(mask.shape), mask, mask_size(mask.shape), flip, parents,
                  sums);
    device.launch(program, "unite_runs", per_word(mask.shape), mask, mask_size(mask.shape), flip, parents);
  }

  Program program = kernel_file("regions.cl");
  DeviceMemory parents;
  DeviceMemory sums;
};

}  // namespace

void BitMask::draw_pattern(View mask, int seed) {
  std::fill_n(mask.words, word_count(mask.size), 0);
  for (int y = 0; y < mask.size.height; ++y) {
    std::uint32_t* row = mask.words + std::ptrdiff_t{y} * pieces(mask.size.width, 32);
    for (int x = 0; x < mask.size.width; ++x)
      row[x / 32] |= detail::test_pattern(x, y, mask.size, seed) > 0 ? 1U << x % 32 : 0;
  }
}

Plan<BitMask> PackMask::plan(Size image) const {
  require_sides(name, image);
  require_range(name, "the level", level, 0, 255);
  return {image.area(), {image}};
}

void PackMask::on_host(HostContext& /*host*/, GreyImage::ConstView image, BitMask::View mask) const {
  ON_BEST_ISA(host::pack_mask, image, mask_size(image.size), level, mask.words);
}

void PackMask::on_device(DeviceContext& device, OnDevice<GreyImage> image, OnDevice<BitMask> mask) const {
  device.launch(kernel_file("threshold.cl"), "pack_mask", per_word(mask.shape), image, mask_size(mask.shape),
                level, mask);
}

template <MorphologyKind Kind>
Plan<BitMask> Morphology<Kind>::plan(Size mask) const {
  require_sides(name, mask);
  require_range(name, "the radius", radius, 0, 31);
  return {BitMask::word_count(mask), {mask}};
}

template <MorphologyKind Kind>
void Morphology<Kind>::on_host(HostContext& host, BitMask::ConstView mask, BitMask::View result) const {
  const MaskSize size = mask_size(mask.size);
  uint* first =
      has_two_passes(Kind) ? host.scratch<uint>(BitMask::word_count(mask.size)).data() : result.words;
  ON_BEST_ISA(host::morph, mask.words, size, radius, first_pass(Kind), first);
  if (has_two_passes(Kind)) ON_BEST_ISA(host::morph, first, size, radius, ~first_pass(Kind), result.words);
}

template <MorphologyKind Kind>
void Morphology<Kind>::on_device(DeviceContext& device, OnDevice<BitMask> mask,
                                 OnDevice<BitMask> result) const {
  const MaskSize size = mask_size(mask.shape);
  device.launch(
      kernel_file("morphology.cl"), has_two_passes(Kind) ? "morph_twice" : "morph",
      has_two_passes(Kind) ? Grid::covering({size.words, size.height}, {8, 32}) : per_word(mask.shape), mask,
      size, radius, first_pass(Kind), result);
}

template struct Morphology<MorphologyKind::dilate>;
template struct Morphology<MorphologyKind::erode>;
template struct Morphology<MorphologyKind::close>;
template struct Morphology<MorphologyKind::open>;

Plan<BitMask> ops::CombineMasks::plan(Size a, Size b) {
  require_same_size(name, a, b);
  return {BitMask::word_count(a), {a}};
}

void ops::CombineMasks::on_host(HostContext& /*host*/, BitMask::ConstView a, BitMask::ConstView b,
                                BitMask::View result) const {
  for (int i = 0; i < BitMask::word_count(a.size); ++i)
    result.words[i] = rule == both ? a.words[i] & b.words[i] : a.words[i] | b.words[i];
}

void ops::CombineMasks::on_device(DeviceContext& device, OnDevice<BitMask> a, OnDevice<BitMask> b,
                                  OnDevice<BitMask> result) const {
  device.launch(kernel_file("morphology.cl"), "combine_masks", per_word(a.shape), a, b,
                BitMask::word_count(a.shape), rule == both ? 1 : 0, result);
}

Plan<BitMask> FillHoles::plan(Size mask) {
  require_sides(name, mask);
  return {BitMask::word_count(mask), {mask}};
}

void FillHoles::on_host(HostContext& host, BitMask::ConstView mask, BitMask::View filled) {
  ON_BEST_ISA(host::fill_holes, host, mask.words, mask_size(mask.size), filled.words);
}

void FillHoles::on_device(DeviceContext& device, OnDevice<BitMask> mask, OnDevice<BitMask> filled) {
  const auto [program, parents, sums] = DeviceLabels(device, mask, ~0U);
  const MaskSize size = mask_size(mask.shape);
  device.launch(program, "mark_open_background", per_word(mask.shape), mask, size, parents, sums);
  device.launch(program, "fill_enclosed", per_word(mask.shape), mask, size, parents, sums, filled);
}

Plan<BitMask, List<Region>> ops::FindRegions::plan(Size mask, Size strong) const {
  require_same_size(name, mask, strong);
  require_same_size(name, mask, PyramidShape{frame}.size_at(level));
  require_sides(name, frame);
  require_range(name, "the least area", min_area_px, 0, INT_MAX);
  require_range(name, "the number of regions", max_regions, 0, 1 << 24);
  return {BitMask::word_count(mask), {mask, {max_regions}}};
}

void ops::FindRegions::on_host(HostContext& host, BitMask::ConstView mask, BitMask::ConstView strong,
                               BitMask::View kept, ListView<Region> regions) const {
  ON_BEST_ISA(host::find_regions, host, mask.words, strong.words, mask_size(mask.size), rules_of(*this),
              kept.words, regions);
}

void ops::FindRegions::on_device(DeviceContext& device, OnDevice<BitMask> mask, OnDevice<BitMask> strong,
                                 OnDevice<BitMask> kept, OnDevice<List<Region>> regions) const {
  const auto [program, parents, sums] = DeviceLabels(device, mask, 0);
  const MaskSize size = mask_size(mask.shape);
  const int words = BitMask::word_count(mask.shape);
  const auto roots = device.scratch<uint>(words);
  device.launch(program, "measure_regions", per_word(mask.shape), mask, strong, size, rules_of(*this),
                parents, sums);
  device.launch(program, "keep_regions", per_word(mask.shape), mask, size, rules_of(*this), parents, sums,
                kept, roots);
  device.launch(program, "list_regions", Grid::of_groups(1, 256), roots, max_regions > 0 ? words : 0, sums,
                regions, max_regions);
}

RegionValues add_regions(Graph& graph, const Value<BitMask>& mask, const RegionOptions& options) {
  require_range("regions", "the number of regions", options.max_regions, 1, 1 << 24);
  const auto [kept, regions] =
      graph.add(ops::FindRegions{mask.shape, 0, options.min_area_px, options.max_regions}, mask, mask);
  return {kept, regions};
}

Plan<GreyImage> ExpandMask::plan(Size mask) const {
  const Size size = frame == Size{} ? mask : frame;
  require_sides(name, size);
  require_range(name, "the level", level, 0, BuildPyramid::most_levels);
  require_same_size(name, mask, PyramidShape{size}.size_at(level));
  return {size.area(), {size}};
}

void ExpandMask::on_host(HostContext& /*host*/, BitMask::ConstView mask, GreyImage::View image) const {
  ON_BEST_ISA(host::expand_mask, mask.words, mask_size(mask.size), level, image);
}

void ExpandMask::on_device(DeviceContext& device, OnDevice<BitMask> mask, OnDevice<GreyImage> image) const {
  device.launch(kernel_file("expand_mask.cl"), "expand_mask",
                Grid::in_any_groups(pieces(static_cast<int>(image.shape.area()), 16), 256), mask,
                mask_size(mask.shape), level, image.shape, image);
}

}  // namespace marey
