// The policy: where each task runs, and why.
#pragma once

#include "scheduler/engine.hpp"

namespace marey::detail {

/// One AMD wavefront, or two NVIDIA warps. A narrower task cannot fill a single compute unit.
inline constexpr std::int64_t least_device_dop = 64;

struct Decision {
  Place place = Place::host;
  std::string reason;
};

/// A decision for each task of the graph; `live` says which of them run at all.
std::vector<Decision> place_tasks(const GraphNodes& graph, const std::vector<bool>& live,
                                  const EngineOptions& options, bool has_device);

}  // namespace marey::detail
