#pragma once

#include "marey/operation.hpp"

namespace marey::tools {

/// Copies the first word of its input and nothing else, to measure the overhead of a task.
struct IdleTask {
  static constexpr auto name = "idle";
  static constexpr auto source = "kernel void idle(global const int* from, global int* to) { *to = *from; }";

  [[nodiscard]] static Plan<Array<int>> plan(int /*count*/) { return {1, {1}}; }
  static void on_host(HostContext& /*host*/, std::span<const int> from, std::span<int> to) {
    to[0] = from[0];
  }
  static void on_device(DeviceContext& device, OnDevice<Array<int>> from, OnDevice<Array<int>> to) {
    device.launch({name, source, "", true}, name, Grid::of_groups(1, 1), from, to);
  }
};

}  // namespace marey::tools
