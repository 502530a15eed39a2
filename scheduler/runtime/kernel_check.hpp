#pragma once

#include "scheduler/policy/layout.hpp"
#include "scheduler/runtime/machine.hpp"

namespace marey::detail {

/// Builds the user's kernels of every task that may ever run on a device, and throws if one does not compile,
/// is missing or does not fit its arguments. Met later, those would pass for faults of the device.
void check_user_kernels(const Machine& machine, const Work& work, Site site);

}  // namespace marey::detail
