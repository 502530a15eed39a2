#include "engine/ops/volume.hpp"

#include <bit>
#include <cmath>

#include "engine/limits.hpp"
#include "engine/ops/binding.hpp"

namespace marey::ops {
namespace {

constexpr int levels_each = 16;

}  // namespace

void VolumeSearch::check(const char* task, Size image) const {
  require_sides(task, image);
  require_range(task, "the number of levels", levels, 1, max_volume_levels);
  require_range(task, "the penalty for a step", smoothness.step, 0, max_penalty);
  require_range(task, "the penalty for a jump", smoothness.jump, 0, max_penalty);
  require_range(task, "the memory", memory_mb, 1, 8192);
  if (smoothness.paths != 0 && smoothness.paths != 4 && smoothness.paths != 8)
    throw Error(std::string(task) + ": there are 0, 4 or 8 paths");
}

std::vector<Band> VolumeSearch::bands(Size image) const {
  // After this many pixels, a path's cost hardly depends on where it began.
  constexpr int longest_lead_in = 32;
  const std::int64_t row_bytes =
      std::int64_t{image.width} * pieces(levels, levels_each) * levels_each * (1 + smoothness.paths / 2);
  const int max_rows = static_cast<int>(
      std::clamp<std::int64_t>((std::int64_t{memory_mb} << 20) / row_bytes, 4, max_image_side));
  const int lead_in =
      smoothness.paths == 0 || max_rows >= image.height ? 0 : std::min(longest_lead_in, max_rows / 4);
  const int kept = pieces(image.height, pieces(image.height, max_rows - 2 * lead_in));

  std::vector<Band> all;
  for (int first = 0; first < image.height; first += kept) {
    const int top = std::max(first - lead_in, 0), end = std::min(first + kept, image.height);
    all.push_back({image.width, image.height, top, std::min(end + lead_in, image.height) - top, first,
                   end - first, levels});
  }
  return all;
}

void VolumeSearch::launch(DeviceContext& device, DeviceMemory guide, OnDevice<Picks> picks,
                          const std::function<void(Band, int, DeviceMemory)>& fill) const {
  const int parts = pieces(levels, levels_each), families = smoothness.paths / 2;
  const int group = std::max(static_cast<int>(std::bit_ceil(4U * std::min(parts, 32))),
                             choose_number(device, "paths.items", {64, 32, 128}));
  const int ahead = is_lean(device, "paths.cl") ? 1 : choose_number(device, "paths.ahead", {6, 4, 8});
  const auto all = bands(picks.shape);
  const std::int64_t cells =
      std::int64_t{std::ranges::max(all, {}, &Band::rows).rows} * picks.shape.width * parts * levels_each;
  const auto costs = device.scratch<uchar>(cells);
  const auto penalties = device.scratch<uchar>(std::max<std::int64_t>(cells * families, 1));

  const Program program = with_instructions(
      device, kernel_file(device, "paths.cl", {{"PARTS", parts}, {"GROUP", group}, {"AHEAD", ahead}}));
  for (const Band& band : all) {
    fill(band, parts * levels_each / 4, costs);
    device.launch(
        program, "follow_paths",
        Grid{{pieces(std::max(band.width, band.rows), group / parts / 2), families}, {group, 1}}.costing(
            400 * std::sqrt(1.0 * band.width * band.rows)),
        costs, guide, band, smoothness, penalties);
    device.launch(program, "pick_levels",
                  Grid::of_groups(pieces(band.kept_rows * band.width, 256 / parts), 256), costs, penalties,
                  band, smoothness, picks);
  }
}

}  // namespace marey::ops
