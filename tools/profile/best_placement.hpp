#pragma once

#include "tools/profile/comparison.hpp"

namespace marey::tools {

/// Whole runs are short, so a smaller gain than this factor may be noise.
inline constexpr double clear_gain = 1.1;

/// Whether the two have put every task at the same site.
bool end_up_alike(const ProfileRun& a, const ProfileRun& b);

/// Ranks placements by their replays. It writes the best ones as settings files and runs the whole job with
/// those, where decoding and writing compete for the cores. `so_far` needs all but its `best`.
BestPlacement find_best_placement(const Comparison& so_far, const Replayer& replayer,
                                  const Repeater& repeater, jobs::JobListener& listener);

}  // namespace marey::tools
