// The pictures of the HTML report, as inline SVG.
#pragma once

#include "tools/profile/comparison.hpp"

namespace marey::tools {

/// A bar chart of each run's time per frame.
std::string chart_of_runs(const std::vector<ProfileRun>& runs);

/// A line for each placement, over the swept values.
std::string chart_of_sweep(const Comparison& comparison);

/// A lane for each thread and queue, over a few frames from the middle of the trace.
std::string timeline_of(const std::vector<Span>& spans);

}  // namespace marey::tools
