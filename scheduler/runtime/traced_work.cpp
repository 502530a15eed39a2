#include "scheduler/runtime/traced_work.hpp"

#include <oneapi/tbb/task_arena.h>

#include <utility>

namespace marey::detail {
namespace {

/// A thread takes up to about this long to find its next range.
constexpr double longest_pause_in_a_stretch_us = 5;

thread_local TracedWork* current_work = nullptr;
thread_local double last_range_end_us = 0;

std::string lane_of_thread(std::size_t index) { return "host " + std::to_string(index); }

}  // namespace

std::string host_lane() { return lane_of_thread(tbb::this_task_arena::current_thread_index()); }

TracedWork::TracedWork()
    : outer_(std::exchange(current_work, this)), by_thread_(tbb::this_task_arena::max_concurrency()) {
  last_range_end_us = 0;
}

TracedWork::~TracedWork() { current_work = outer_; }

TracedWork* TracedWork::current() { return current_work; }

void TracedWork::run_range(void (*call)(const void*, int, int), const void* body, int begin, int end) {
  // The thread that began the work has its span, and so has one that is within a range of an outer loop.
  const std::size_t thread = tbb::this_task_arena::current_thread_index();
  if (current_work == this || thread >= by_thread_.size()) return call(body, begin, end);

  struct Joined {
    TracedWork* before;
    ~Joined() { current_work = before; }
  } const joined{std::exchange(current_work, this)};
  const double begin_us = trace_clock_us();
  call(body, begin, end);

  std::vector<Stretch>& stretches = by_thread_[thread];
  const bool goes_on = !stretches.empty() && stretches.back().end_us == last_range_end_us &&
                       begin_us - last_range_end_us < longest_pause_in_a_stretch_us;
  if (!goes_on) stretches.push_back({begin_us, begin_us});
  stretches.back().end_us = last_range_end_us = trace_clock_us();
}

void TracedWork::record_shares(Observer& observer, const std::string& name, std::int64_t frame) const {
  for (std::size_t thread = 0; thread < by_thread_.size(); ++thread) {
    for (const auto [begin_us, end_us] : by_thread_[thread])
      observer.record(
          {name, Activity::host, lane_of_thread(thread), frame, begin_us, end_us, 0, Span::Kind::worker});
  }
}

}  // namespace marey::detail
