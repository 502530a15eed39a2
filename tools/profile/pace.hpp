// Measures the throughput and latency of a pipeline that is kept full.
#pragma once

#include "marey/engine.hpp"

namespace marey::tools {

using SubmitStep = std::function<Pending(std::int64_t step)>;

struct Pace {
  std::int64_t frames = 0;
  double frame_ms = 0;
  double median_latency_ms = 0;  ///< From a frame's submission to its result, with the others in flight.
  double p99_latency_ms = 0;
};

/// Runs steps from `first` on, for `seconds` and for at least `min_frames`.
Pace measure_pace(const Pipeline& pipeline, const SubmitStep& submit, std::int64_t first,
                  std::int64_t min_frames, double seconds = 0);

}  // namespace marey::tools
