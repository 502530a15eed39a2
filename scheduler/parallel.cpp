#include "marey/parallel.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>

#include "marey/views.hpp"

#include "scheduler/runtime/handover.hpp"

namespace marey::detail {

void parallel_for(int count, int grain, void (*call)(const void*, int, int), const void* body) {
  if (count <= 0) return;
  if (count <= grain) {
    call(body, 0, count);
    return;
  }
  char begun = 0, ended = 0;
  hand_over(&begun);
  // Isolated, so that a thread waiting for its loop does not pick up another frame's whole task.
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_for(tbb::blocked_range<int>(0, pieces(count, grain)), [&](tbb::blocked_range<int> range) {
      take_over(&begun);
      call(body, range.begin() * grain, std::min(count, range.end() * grain));
      hand_over(&ended);
    });
  });
  take_over(&ended);
}

int thread_count() { return tbb::this_task_arena::max_concurrency(); }

}  // namespace marey::detail
