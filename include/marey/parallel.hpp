// The loop that host bodies use. It hides oneTBB, whose headers cost seconds in every file they reach.
#pragma once

#include <algorithm>

#include "marey/views.hpp"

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

/// The same over a part, from its own beginning.
template <class Body>
void parallel_for(Range part, int grain, const Body& body) {
  parallel_for(part.size(), grain, [&](int begin, int end) { body(part.begin + begin, part.begin + end); });
}

/// The same with one range for each thread, none shorter than `least`: for bands that redo their rims.
template <class Body>
void parallel_bands(Range part, int least, const Body& body) {
  const int bands = std::clamp(part.size() / least, 1, detail::thread_count());
  parallel_for(part, pieces(part.size(), bands), body);
}

template <class Body>
void parallel_bands(int count, int least, const Body& body) {
  parallel_bands(Range{0, count}, least, body);
}

}  // namespace marey
