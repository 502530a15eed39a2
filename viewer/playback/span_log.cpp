#include "viewer/playback/span_log.hpp"

namespace marey::viewer {

void SpanLog::record(Span span) {
  constexpr std::size_t max_spans = 50000;
  const std::lock_guard lock(mutex_);
  if (span.kind != Span::Kind::other) busy_.add(span);
  if (spans_.size() < max_spans) spans_.push_back(std::move(span));
}

std::vector<Span> SpanLog::take_spans() {
  const std::lock_guard lock(mutex_);
  return std::exchange(spans_, {});
}

double SpanLog::take_busy_us() {
  std::unique_lock lock(mutex_);
  jobs::BusyTime busy = std::exchange(busy_, {});
  lock.unlock();
  return busy.take_us();
}

}  // namespace marey::viewer
