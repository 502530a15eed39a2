#include "viewer/playback/span_log.hpp"

#include <algorithm>
#include <utility>

namespace marey::viewer {

void SpanLog::record(Span span) {
  constexpr std::size_t max_spans = 50000;
  const bool is_work =
      span.kind == Span::Kind::task || span.kind == Span::Kind::step || span.kind == Span::Kind::transfer;
  const std::lock_guard lock(mutex_);
  if (is_work && busy_.size() < max_spans) busy_.emplace_back(span.begin_us, span.end_us);
  if (spans_.size() < max_spans) spans_.push_back(std::move(span));
}

std::vector<Span> SpanLog::take_spans() {
  const std::lock_guard lock(mutex_);
  return std::exchange(spans_, {});
}

double SpanLog::take_busy_us() {
  std::unique_lock lock(mutex_);
  auto intervals = std::exchange(busy_, {});
  lock.unlock();
  std::ranges::sort(intervals);
  double busy_us = 0, covered_to_us = -1e300;
  for (const auto& [begin_us, end_us] : intervals) {
    busy_us += std::max(end_us - std::max(begin_us, covered_to_us), 0.0);
    covered_to_us = std::max(covered_to_us, end_us);
  }
  return busy_us;
}

}  // namespace marey::viewer
