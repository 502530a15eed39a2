// Placement by rule: all that the fixed placements do, and where `auto` begins.
#pragma once

#include "marey/engine.hpp"
#include "scheduler/policy/layout.hpp"

namespace marey::detail {

/// One AMD wavefront, or two NVIDIA warps. A narrower task cannot fill a single compute unit.
inline constexpr std::int64_t min_device_dop = 64;

struct RulePlacement {
  Layout layout;
  std::vector<std::string> reasons;  ///< By task.
};

/// Throws if a pin is impossible.
void check_pins(const Work& work, bool has_device);

/// With several `devices`, `dop` and `device` distribute independent frames, and otherwise divide each task
/// that has a split. `auto` begins on the first.
RulePlacement place_by_rule(const Work& work, Placement placement, const std::vector<Site>& devices);

}  // namespace marey::detail
