#include "marey/corners.hpp"

#include <cmath>

#include "engine/limits.hpp"
#include "engine/ops/binding.hpp"
#include "engine/ops/corner_response.hpp"
#include "host_tasks/motion.hpp"

namespace marey {
namespace {

void launch_detection(DeviceContext& device, const CornerOptions& options, OnDevice<GreyImage> image,
                      const DeviceMemory* mask, OnDevice<Corners> corners) {
  constexpr int group = 256;
  const Size blocks{pieces(image.shape.width, 2), pieces(image.shape.height, 2)};
  const float distance = options.least_distance_px;
  const CornerSelection selection{blocks.width, blocks.height, static_cast<int>(std::ceil(distance / 2)),
                                  distance * distance, options.quality};

  const auto tally = device.scratch<CornerTally>(1);
  const auto peaks = device.scratch<uint>(blocks.area());
  const auto verdicts = device.scratch<uint>(blocks.area());
  const auto queue = device.scratch<uint>(blocks.area());
  const auto other_queue = device.scratch<uint>(blocks.area());
  const auto winners = device.scratch<std::uint64_t>(blocks.area());
  const auto binned = device.scratch<std::uint64_t>(blocks.area());

  // The lists' lengths are known only on the device. In real images a quarter of the blocks hold a peak,
  // and the kernels loop when there are more.
  const Grid one_group = Grid::of_groups(1, group);
  const int usual_peaks = static_cast<int>(blocks.area() / 4 + 1), usual_winners = usual_peaks / 4 + 1;
  const Grid per_winner = Grid::in_any_groups(usual_winners, group).never_cut();
  const int harris = options.score == CornerScore::harris ? 1 : 0;

  const Program program = kernel_file("corners.cl");
  device.launch(program, "reset", one_group, tally);
  device.launch(program, "find_peaks", Grid::covering(blocks, {32, 8}), image,
                mask != nullptr ? *mask : image, image.shape, mask != nullptr ? 1 : 0, harris, peaks,
                verdicts, queue, tally);

  // With a long reach an attempt is slow, so there are more and shorter rounds, and they leave little for the
  // one group at the end.
  const int rounds = selection.reach <= 8 ? 2 : selection.reach <= 16 ? 4 : max_corner_rounds;
  const int attempts = selection.reach <= 16 ? 4 : 1;
  const double item_flops = 2000 + 60 * attempts * std::pow(2 * selection.reach + 1, 2);
  for (int round = 0; round < rounds; ++round) {
    const int items = round == 0 || attempts == 1 ? usual_peaks : usual_winners;
    const bool is_even = round % 2 == 0;
    device.launch(program, "select_round", Grid::in_any_groups(items, group).costing(item_flops), peaks,
                  verdicts, is_even ? queue : other_queue, is_even ? other_queue : queue, winners, tally,
                  selection, round, attempts, items);
  }
  device.launch(program, "select_rest", one_group, peaks, verdicts, queue, winners, tally, selection, rounds,
                corners, options.most);
  device.launch(program, "gather_bins", per_winner, peaks, winners, tally, selection, binned);
  device.launch(program, "rank_in_bins", per_winner, binned, tally, corners);
}

}  // namespace

Plan<Corners> DetectCorners::plan(Size image) const {
  require_sides(name, image);
  require_range(name, "the number of corners", options.most, 1, max_points);
  require_range(name, "the quality", options.quality, 0, 1);
  require_range(name, "the minimum distance", options.least_distance_px, 0, 256);
  return {image.area(), {{options.most}}};
}

void DetectCorners::on_host(HostContext& host, GreyImage::ConstView image, Corners::View corners) const {
  DetectMaskedCorners{options}.on_host(host, image, {}, corners);
}

void DetectCorners::on_device(DeviceContext& device, OnDevice<GreyImage> image,
                              OnDevice<Corners> corners) const {
  launch_detection(device, options, image, nullptr, corners);
}

Plan<Corners> DetectMaskedCorners::plan(Size image, Size mask) const {
  require_same_size(name, image, mask);
  return DetectCorners{options}.plan(image);
}

void DetectMaskedCorners::on_host(HostContext& host, GreyImage::ConstView image, GreyImage::ConstView mask,
                                  Corners::View corners) const {
  ON_BEST_ISA(host::detect_corners, host, image, mask, options.score == CornerScore::harris, options.quality,
              options.least_distance_px, corners);
}

void DetectMaskedCorners::on_device(DeviceContext& device, OnDevice<GreyImage> image,
                                    OnDevice<GreyImage> mask, OnDevice<Corners> corners) const {
  launch_detection(device, options, image, &mask, corners);
}

Plan<Image<float>> ops::CornerResponse::plan(Size image) {
  require_sides(name, image);
  return {image.area(), {image}};
}

void ops::CornerResponse::on_host(HostContext& /*host*/, GreyImage::ConstView image,
                                  ImageView<float> response) const {
  ON_BEST_ISA(host::corner_response, image, score == CornerScore::harris, response);
}

void ops::CornerResponse::on_device(DeviceContext& device, OnDevice<GreyImage> image,
                                    OnDevice<Image<float>> response) const {
  const Size blocks{pieces(image.shape.width, 2), pieces(image.shape.height, 2)};
  device.launch(kernel_file("corners.cl"), "respond", Grid::covering(blocks, {32, 8}), image, image.shape,
                score == CornerScore::harris ? 1 : 0, response);
}

Plan<Corners> RefineCorners::plan(Size /*image*/, Capacity corners) { return {corners.capacity, {corners}}; }

void RefineCorners::on_host(HostContext& /*host*/, GreyImage::ConstView image, Corners::ConstView corners,
                            Corners::View refined) {
  ON_BEST_ISA(host::refine_corners, image, corners, refined);
}

void RefineCorners::on_device(DeviceContext& device, OnDevice<GreyImage> image, OnDevice<Corners> corners,
                              OnDevice<Corners> refined) {
  device.launch(kernel_file("refine_corners.cl"), "refine_corners",
                Grid::in_any_groups(std::max(corners.shape.capacity, 1), 64), image, image.shape, corners,
                refined);
}

}  // namespace marey
