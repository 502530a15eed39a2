#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "marey/trace.hpp"

namespace marey::jobs {

/// For how long the engine has had any task, launch or transfer under way. Work that overlaps counts once.
class BusyTime {
 public:
  void add(const Span& span) {
    using enum Span::Kind;
    const bool lies_within_others = span.kind == worker || span.kind == kernel;
    if (lies_within_others || span.kind == decoding || span.kind == writing) return;
    intervals_.emplace_back(span.begin_us, span.end_us);
  }

  /// Since the last call.
  double take_us() {
    std::ranges::sort(intervals_);
    double busy_us = 0, covered_to_us = -HUGE_VAL;
    for (const auto& [begin_us, end_us] : std::exchange(intervals_, {})) {
      busy_us += std::max(end_us - std::max(begin_us, covered_to_us), 0.0);
      covered_to_us = std::max(covered_to_us, end_us);
    }
    return busy_us;
  }

 private:
  std::vector<std::pair<double, double>> intervals_;
};

}  // namespace marey::jobs
