#pragma once

#include "scheduler/policy/layout.hpp"
#include "scheduler/runtime/machine.hpp"

namespace marey::detail {

/// Builds the user's kernels of every task that may ever run on a device, and throws if one does not compile,
/// is missing or does not fit its arguments. Found later, such errors would look like device faults.
void check_user_kernels(const Machine& machine, const Work& work, Site site);

/// What a task's device body needs beyond its ports.
struct DeviceNeeds {
  std::vector<std::size_t> scratch_bytes;  ///< In the order of its requests.
  bool needs_slack = false;  ///< It launches a built-in kernel, and those may run past the end of a value.
};

/// Finds that out by running the body without any memory.
DeviceNeeds find_device_needs(const Machine::Device& device, const TaskNode& task, Range pieces);

/// Builds all programs that a layout launches, side by side.
void build_programs(const Machine& machine, const Work& work, const Layout& layout);

}  // namespace marey::detail
