// Which host threads worked on something, and when.
#pragma once

#include "marey/trace.hpp"

namespace marey::detail {

/// "host 0" and so on: the calling thread's place among its engine's threads.
std::string host_lane();

/// While it lives, it notes the other threads that join in the calling thread's `parallel_for` loops.
class TracedWork {
 public:
  TracedWork();
  ~TracedWork();
  TracedWork(const TracedWork&) = delete;
  TracedWork& operator=(const TracedWork&) = delete;

  /// What the calling thread works on; null unless that is traced.
  static TracedWork* current();

  /// Runs one range of a loop, on any of the engine's threads.
  void run_range(void (*call)(const void*, int, int), const void* body, int begin, int end);

  /// Gives the observer a span for each stretch of each other thread's share.
  void record_shares(Observer& observer, const std::string& name, std::int64_t frame) const;

 private:
  struct Stretch {
    double begin_us, end_us;
  };

  TracedWork* outer_;
  std::vector<std::vector<Stretch>> by_thread_;
};

}  // namespace marey::detail
