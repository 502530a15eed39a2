// The known-answer test of `marey devices --check`: local memory, barriers, atomics and both transfers.
#include <fmt/core.h>

#include <numeric>

#include "marey/engine.hpp"

namespace marey {
namespace {

struct SumWords {
  static constexpr auto name = "check";
  static constexpr int group = 256;

  [[nodiscard]] static Plan<Array<int>> plan(int count) { return {count, {count / group}}; }

  static void on_host(HostContext& /*host*/, std::span<const int> words, std::span<int> sums) {
    for (std::size_t i = 0; i < sums.size(); ++i) {
      const auto part = words.subspan(i * group, group);
      sums[i] = std::accumulate(part.begin(), part.end(), 0);
    }
  }

  static void on_device(DeviceContext& device, OnDevice<Array<int>> words, OnDevice<Array<int>> sums) {
    const Program program{name, R"(
      kernel void sum_words(global const int* words, global int* sums) {
        local int sum;
        if (get_local_id(0) == 0) sum = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        atomic_add(&sum, words[get_global_id(0)]);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (get_local_id(0) == 0) sums[get_group_id(0)] = sum;
      })",
                          "", true};
    device.launch(program, "sum_words", Grid::covering(words.shape, group), words, sums);
  }
};

}  // namespace

void check_device(const DeviceInfo& device) {
  constexpr int group = SumWords::group;
  constexpr int count = 64 * group;
  const Engine engine({.devices = {std::to_string(device.index)},
                       .placement = Placement::device,
                       .threads = 1,
                       .falls_back = false});
  Graph graph;
  const auto sums = graph.add(SumWords{}, graph.input<Array<int>>("words", count));
  const auto words = engine.allocate<Array<int>>(count);
  std::iota(words.view().begin(), words.view().end(), 0);

  const Pending result = engine.compile(graph, {sums}).submit(words);
  for (int i = 0; i < sums.shape; ++i) {
    const int expected = i * group * group + group * (group - 1) / 2;
    if (const int sum = result.get(sums)[i]; sum != expected) {
      throw Error(fmt::format("{} computed {} instead of {}; update its driver", device.name, sum, expected));
    }
  }
}

}  // namespace marey
