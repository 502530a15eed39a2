#include "marey/trace.hpp"

#include <algorithm>
#include <chrono>

#include "scheduler/trace_writer.hpp"

namespace marey {

double trace_clock_us() {
  using Clock = std::chrono::steady_clock;
  static const auto start = Clock::now();
  return std::chrono::duration<double, std::micro>(Clock::now() - start).count();
}

void Trace::record(Span span) {
  const std::lock_guard lock(mutex_);
  spans_.push_back(std::move(span));
}

std::vector<Span> Trace::spans() const {
  const std::lock_guard lock(mutex_);
  return spans_;
}

double Trace::hidden_transfer_share() const {
  auto all = spans();
  std::ranges::sort(all, {}, &Span::begin_us);

  // Merge the device's tasks into disjoint busy stretches.
  struct Interval {
    double begin;
    double end;
  };
  std::vector<Interval> busy;
  for (const Span& span : all) {
    if (span.activity != Activity::compute || span.kind == Span::Kind::other) continue;
    if (!busy.empty() && span.begin_us <= busy.back().end) {
      busy.back().end = std::max(busy.back().end, span.end_us);
    } else {
      busy.push_back({span.begin_us, span.end_us});
    }
  }

  double total = 0;
  double hidden = 0;
  for (const Span& span : all) {
    if (span.activity != Activity::upload && span.activity != Activity::download) continue;
    total += span.end_us - span.begin_us;
    for (auto interval = std::ranges::upper_bound(busy, span.begin_us, {}, &Interval::end);
         interval != busy.end() && interval->begin < span.end_us; ++interval) {
      hidden += std::min(interval->end, span.end_us) - std::max(interval->begin, span.begin_us);
    }
  }
  return total > 0 ? hidden / total : 0;
}

void write_trace(std::ostream& out, const std::vector<std::pair<std::string, std::vector<Span>>>& runs) {
  detail::TraceWriter writer(out);
  for (const auto& [name, spans] : runs) {
    writer.begin_run(name);
    writer.write(spans);
  }
  writer.finish();
}

}  // namespace marey
