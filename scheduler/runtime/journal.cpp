#include "scheduler/runtime/journal.hpp"

namespace marey::detail {

Journal::Journal(const Work& work) {
  std::size_t input_bytes = 1;
  std::size_t state_bytes = 0;
  for (const int input : work.inputs) input_bytes += work.graph.values[input].bytes;
  for (const int state : work.states)
    state_bytes += work.source_of(state).lag * work.graph.values[state].bytes;

  // Checkpoint every 32 frames or 32 MB of input, or less often if the state would add over a quarter to the
  // traffic.
  const std::size_t usual = std::min<std::size_t>(32, (32 << 20) / input_bytes);
  const std::size_t sparing = 4 * state_bytes / input_bytes;
  max_requests_ = std::min({std::max(usual, sparing), (256 << 20) / input_bytes, std::size_t{1024}});
}

bool Journal::wants_checkpoint() const {
  return requests.size() > max_requests_ && requests[max_requests_]->has_run;
}

void Journal::drop_requests_before(std::int64_t number) {
  while (!requests.empty() && requests.front()->number < number) requests.pop_front();
}

void Journal::drop_finished_requests() {
  while (!requests.empty() && requests.front()->has_run) requests.pop_front();
}

}  // namespace marey::detail
