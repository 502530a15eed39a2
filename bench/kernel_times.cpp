#include "bench/kernel_times.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace marey::bench {

void KernelTimes::record(Span span) {
  if (span.kind != Span::Kind::kernel) return;
  const std::lock_guard lock(mutex_);
  Total& total = totals_[span.name];
  total.us += span.end_us - span.begin_us;
  ++total.launches;
  if (std::exchange(total.last_frame, span.frame) != span.frame) ++total.frames;
}

std::string KernelTimes::take_summary() {
  const std::lock_guard lock(mutex_);
  std::multimap<double, std::string, std::greater<>> by_time;
  double all_us = 0;
  int all_launches = 0;
  for (const auto& [name, total] : std::exchange(totals_, {})) {
    const double us = total.us / total.frames;
    const int launches = (total.launches + total.frames / 2) / total.frames;
    all_us += us;
    all_launches += launches;
    by_time.emplace(
        us, fmt::format(", {} {:.0f}{}", name, us, launches > 1 ? fmt::format(" in {}", launches) : ""));
  }
  if (by_time.empty()) return "";
  std::string text = fmt::format("{:.0f} us in {} launches", all_us, all_launches);
  for (const auto& [us, entry] : by_time) text += entry;
  return text;
}

}  // namespace marey::bench
