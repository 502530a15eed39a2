#pragma once

#include "scheduler/policy/costs.hpp"

namespace marey::detail {

struct Forecast {
  double frame_us;    ///< From one frame's end to the next one's, in a steady run.
  double latency_us;  ///< From a lone frame's start to its end.
};

/// A run is as slow as the slowest of three things: its busiest queue or the host, the longest loop through
/// state, and a frame's longest path divided among the frames that the caller keeps `in_flight`.
Forecast forecast(const Work& work, const Costs& costs, const Layout& layout, int in_flight);

}  // namespace marey::detail
