// A small kernel leaves most of a large GPU idle, and a frame's tasks mostly follow each other. But the early
// tasks of one frame can run beside the late tasks of the frame before, on another queue.
#pragma once

#include "scheduler/policy/layout.hpp"

namespace marey::detail {

/// The stage of each task, from 0 to at most `max_stages - 1`. No task reads from a later stage, even through
/// state. All are 0 if the graph carries no state, or if much data would pass between the stages.
std::vector<int> pipeline_stages(const Work& work, int max_stages);

}  // namespace marey::detail
