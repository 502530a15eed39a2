#pragma once

#include "bench/overlap.hpp"

namespace marey::bench {

/// Adds a row for `auto`'s time over that of the best fixed placement, with its learning included.
void compare_auto(Bench& bench, const std::string& name,
                  const std::function<Workload(const Engine&)>& prepare);

}  // namespace marey::bench
