#include "marey/parallel.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>

#include "marey/views.hpp"

#include "scheduler/runtime/handover.hpp"
#include "scheduler/runtime/traced_work.hpp"

namespace marey::detail {

void parallel_for(int count, int grain, void (*call)(const void*, int, int), const void* body) {
  if (count <= 0) return;
  if (count <= grain) {
    call(body, 0, count);
    return;
  }
  TracedWork* const traced = TracedWork::current();
  char begun = 0, ended = 0;
  hand_over(&begun);
  // Isolated, so that a thread waiting for its loop does not pick up another frame's whole task.
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_for(tbb::blocked_range<int>(0, pieces(count, grain)), [&](tbb::blocked_range<int> range) {
      take_over(&begun);
      const int begin = range.begin() * grain, end = std::min(count, range.end() * grain);
      traced != nullptr ? traced->run_range(call, body, begin, end) : call(body, begin, end);
      hand_over(&ended);
    });
  });
  take_over(&ended);
}

int thread_count() { return tbb::this_task_arena::max_concurrency(); }

}  // namespace marey::detail
