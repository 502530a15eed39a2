#include "scheduler/parallel.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>

#include "scheduler/views.hpp"

namespace marey::detail {

void parallel_for(int count, int grain, void (*call)(const void*, int, int), const void* body) {
  if (count <= 0) return;
  if (count <= grain) {
    call(body, 0, count);
    return;
  }
  // Isolated, so that a thread waiting for its loop does not pick up another frame's whole task.
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_for(tbb::blocked_range<int>(0, pieces(count, grain)), [&](tbb::blocked_range<int> range) {
      call(body, range.begin() * grain, std::min(count, range.end() * grain));
    });
  });
}

int thread_count() { return tbb::this_task_arena::max_concurrency(); }

}  // namespace marey::detail
