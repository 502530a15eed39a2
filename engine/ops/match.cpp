#include "marey/features.hpp"

#include "cl_kernels/math/matching.h"
#include "engine/limits.hpp"
#include "engine/ops/binding.hpp"
#include "host_tasks/features.hpp"

namespace marey {

Plan<FeatureMatches> MatchDescriptors::plan(Capacity a, Capacity b) const {
  require_range(name, "the ratio", ratio, 0, 1);
  for (const Capacity list : {a, b})
    require_range(name, "the number of features", list.capacity, 1, max_matched_features);
  return {std::int64_t{a.capacity} * pieces(b.capacity, 64), {a}};
}

void MatchDescriptors::on_host(HostContext& host, Descriptors::ConstView a, Descriptors::ConstView b,
                               FeatureMatches::View matches) const {
  ON_BEST_ISA(host::match_descriptors, host, a, b, ratio * ratio, matches);
}

void MatchDescriptors::on_device(DeviceContext& device, OnDevice<Descriptors> a, OnDevice<Descriptors> b,
                                 OnDevice<FeatureMatches> matches) const {
  constexpr int group = 256;
  const int tile = is_lean(device, "match.cl") ? 64 : 128;
  const int a_room = a.shape.capacity, b_room = b.shape.capacity;
  const int slices = std::min(pieces(b_room, tile), choose_number(device, "match.slices", {16, 4, 8, 32}));
  const auto a_lengths = device.scratch<float>(a_room), b_lengths = device.scratch<float>(b_room);
  const auto nearest_back = device.scratch<float>(b_room);
  const auto found = device.scratch<math::Neighbours>(std::int64_t{slices} * a_room);

  const double item_flops = 4.0 * tile * static_cast<int>(descriptor_length) * pieces(b_room, slices) / group;
  const Program program = kernel_file(device, "match.cl");
  device.launch(program, "measure_descriptors", Grid::in_any_groups(std::max(a_room, b_room), 64), a, b,
                a_lengths, b_lengths, nearest_back);
  device.launch(program, "compare_descriptors",
                Grid{{pieces(a_room, tile), slices}, {group, 1}}.costing(item_flops), a, b, a_lengths,
                b_lengths, slices, found, nearest_back);
  device.launch(program, "merge_neighbours", Grid::in_any_groups(a_room, 64), a, slices, found);
  device.launch(program, "list_matches", Grid::of_groups(1, group), a, found, nearest_back, ratio * ratio,
                matches);
}

}  // namespace marey
