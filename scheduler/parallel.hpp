// The loop that host bodies use. It hides oneTBB, whose headers cost seconds in every file they reach.
#pragma once

#include <algorithm>

namespace marey {

namespace detail {
void parallel_for(int count, int grain, void (*call)(const void*, int, int), const void* body);
int thread_count();
}  // namespace detail

/// Calls `body(begin, end)` on ranges that cover [0, count), on the threads of the calling engine.
/// Ranges begin at multiples of `grain`.
template <class Body>
void parallel_for(int count, int grain, const Body& body) {
  const auto call = [](const void* erased, int begin, int end) {
    (*static_cast<const Body*>(erased))(begin, end);
  };
  detail::parallel_for(count, grain, call, &body);
}

/// The same with one range for each thread, none shorter than `least`: for bands that redo their rims.
template <class Body>
void parallel_bands(int count, int least, const Body& body) {
  const int bands = std::clamp(count / least, 1, detail::thread_count());
  parallel_for(count, (count + bands - 1) / bands, body);
}

}  // namespace marey
