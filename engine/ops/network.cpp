#include "engine/ops/network.hpp"

#include <bit>

#include "engine/ops/binding.hpp"
#include "host_tasks/keypoint_networks.hpp"

namespace marey::ops {
namespace {

/// As in network.cl.
constexpr int network_group = 256;
constexpr int strip_pixels = 4;
constexpr int shared_quads = max_gathered + network_group / 2;

/// Four groups of this much local memory fit on one of AMD's compute units.
constexpr int lean_shared_quads = 1024;

int quads_in_strip(const NetworkStep& step) { return strip_pixels * (step.depth / 4) + 1; }

/// How a group of `product_step` is laid out. A kernel reads this as an int4.
struct ProductTile {
  int strips, quads, shares;
  int unused = 0;
};

/// It depends on the step alone, so that a crop's result does not depend on its batch.
ProductTile tile_for(const NetworkStep& step) {
  const int depth = step.depth / 4, quads = pieces(step.out.channels, 4);
  const int strips = pieces(step.out.width, strip_pixels) * step.out.height;

  // A filter is repeated by every group of the same strips, so then each group makes many channels.
  const int max_quads = step.gather == gather_same || strips <= 4 ? 32 : 64;
  ProductTile tile{.quads = pieces(quads, pieces(quads, max_quads))};
  const int groups_across = pieces(quads, tile.quads);
  constexpr int wanted_groups = 64;  // For each image.
  tile.strips = std::min({network_group / tile.quads, shared_quads / quads_in_strip(step),
                          std::max(strips * groups_across / wanted_groups, 1)});
  tile.shares = std::clamp(network_group / (tile.strips * tile.quads), 1, std::min(pieces(depth, 2), 32));
  return tile;
}

}  // namespace

Plan<Array<float>> CutCrops::plan(const ImageSetShape& colours, int places, Capacity crops) const {
  require_range(name, "the number of images", places, colours.count(), colours.count());
  require_range(name, "the number of crops", crops.capacity, 1, max_crops);
  require_range(name, "the side", side, pieces(std::clamp(side, 1, 512), 16) * 16, 512);
  const int pixels = crops.capacity * side * side;
  return {pixels, {network::input_channels * pixels}};
}

void CutCrops::on_host(HostContext& /*host*/, const ColourSet::ConstView& colours,
                       std::span<const ImagePlace> places, Crops::ConstView crops,
                       std::span<float> pixels) const {
  ON_BEST_ISA(host::cut_crops, reinterpret_cast<const uchar*>(colours.data), places.data(),
              {crops.begin(), crops.end()}, side, has_black_border, (1 - black) / 255, black, pixels.data());
}

void CutCrops::on_device(DeviceContext& device, const OnDevice<ColourSet>& colours,
                         OnDevice<Array<ImagePlace>> places, OnDevice<Crops> crops,
                         OnDevice<Array<float>> pixels) const {
  device.launch(kernel_file("crops.cl"), "cut_crops", per_pixel({side, side * crops.shape.capacity}), colours,
                places, crops, side, has_black_border ? 1 : 0, (1 - black) / 255, black, pixels);
}

Plan<Array<float>> RunNetwork::plan(int weights, Capacity crops, int pixels) const {
  const int count = crops.capacity;
  require_range(name, "the number of crops", count, 1, max_crops);
  require_same_size(name, {weights, pixels},
                    {static_cast<int>(network->weights.size()), count * network->input_floats()});
  return {count * network->input_size.area(),
          {count * network->output_floats},
          Split::evenly(count, sizeof(float) * network->output_floats)};
}

void RunNetwork::on_host(HostContext& host, std::span<const std::uint16_t> weights, Crops::ConstView crops,
                         std::span<const float> pixels, std::span<float> outputs) const {
  const Range images{host.range().begin, std::min(host.range().end, crops.size())};
  if (images.size() <= 0) return;
  ON_BEST_ISA(host::run_network, host, network->steps, weights.data(),
              {network->input_floats(), network->memory_floats, network->output_floats}, images,
              pixels.data(), outputs.data());
}

void RunNetwork::on_device(DeviceContext& device, OnDevice<Array<std::uint16_t>> weights,
                           OnDevice<Crops> crops, OnDevice<Array<float>> pixels,
                           OnDevice<Array<float>> outputs) const {
  const Range images = device.range();
  const DeviceMemory memory =
      device.scratch<float>(std::int64_t{crops.shape.capacity} * network->memory_floats + 4);
  const bool lean = is_lean(device, "network.cl");
  for (const auto& [step, reads_input, writes_output, feeds_next] : network->steps) {
    const bool filters = step.gather == gather_depthwise;
    const int room = lean && quads_in_strip(step) <= lean_shared_quads ? lean_shared_quads : shared_quads;
    const Program program = kernel_file(device, "network.cl",
                                        {{"WINDOW", filters ? step.window : 0},
                                         {"STRIDE", filters ? step.stride : 0},
                                         {"SHARED_QUADS", room}});
    const DeviceMemory in = reads_input != 0 ? DeviceMemory(pixels) : memory;
    const DeviceMemory out = writes_output != 0 ? DeviceMemory(outputs) : memory;
    const host::NetworkPitches pitches{reads_input != 0 ? network->input_floats() : network->memory_floats,
                                       network->memory_floats,
                                       writes_output != 0 ? network->output_floats : network->memory_floats};
    const int strips = images.size() * pieces(step.out.width, strip_pixels) * step.out.height;
    if (step.matrix < 0) {
      device.launch(program, "gather_step", Grid::covering(strips * (step.depth / 4), network_group), step,
                    crops, images, pitches, weights, in, memory, out);
      continue;
    }
    ProductTile tile = tile_for(step);
    tile.strips = std::min(tile.strips, room / quads_in_strip(step));
    const Size groups{pieces(strips, tile.strips), pieces(step.out.channels, 4 * tile.quads)};
    device.launch(program, "product_step",
                  Grid{groups, {network_group, 1}}.costing(4000.0 + 100.0 * step.depth / tile.shares), step,
                  crops, images, pitches, weights, in, memory, out, tile);
  }
}

Plan<List<Landmarks>> ReadLandmarks::plan(int outputs, Capacity crops) const {
  require_same_size(name, {outputs, 1}, {crops.capacity * layout.floats, 1});
  // Each landmark reads 7x7 pixels of its heat map.
  return {std::int64_t{crops.capacity} * landmark_count * 49, {crops}};
}

void ReadLandmarks::on_host(HostContext& /*host*/, std::span<const float> outputs, Crops::ConstView crops,
                            ListView<Landmarks> found) const {
  found.resize(crops.size());
  ON_BEST_ISA(host::read_landmarks, outputs.data(), layout, {found.begin(), found.end()});
}

void ReadLandmarks::on_device(DeviceContext& device, OnDevice<Array<float>> outputs, OnDevice<Crops> crops,
                              OnDevice<List<Landmarks>> found) const {
  device.launch(kernel_file("crops.cl"), "read_landmarks", Grid::of_groups(crops.shape.capacity, 64), outputs,
                crops, layout, found);
}

Plan<GreyImage> ReadMasks::plan(int outputs, Capacity crops) const {
  require_same_size(name, {outputs, 1}, {crops.capacity * layout.floats, 1});
  const Size size{landmark_side, landmark_side * crops.capacity};
  require_range(name, "the mask's offset", layout.mask, 0, layout.floats - landmark_side * landmark_side);
  return {size.area(), {size}};
}

void ReadMasks::on_host(HostContext& /*host*/, std::span<const float> outputs, Crops::ConstView crops,
                        GreyImage::View masks) const {
  ON_BEST_ISA(host::read_masks, outputs.data(), layout, crops.size(), masks.data);
  std::fill(masks.row(crops.size() * landmark_side), masks.row(masks.size.height), 0);
}

void ReadMasks::on_device(DeviceContext& device, OnDevice<Array<float>> outputs, OnDevice<Crops> crops,
                          OnDevice<GreyImage> masks) const {
  device.launch(kernel_file("crops.cl"), "read_masks",
                Grid::in_any_groups(static_cast<int>(masks.shape.area()), 256), outputs, crops, layout,
                crops.shape.capacity, masks);
}

}  // namespace marey::ops
