#pragma once

#include "bench/bench.hpp"

namespace marey::bench {

/// A job on one engine: its pipeline, and how to give it its next frame.
struct Workload {
  std::shared_ptr<Pipeline> pipeline;
  tools::SubmitStep submit;
  Floor floor{};
};

/// Adds the rows that show what overlapping gains: the time without it, and from a trace the share of
/// transfer time that it hides. Another row has what tracing costs.
void measure_overlap(Bench& bench, const std::string& name,
                     const std::function<Workload(const Engine&)>& prepare);

}  // namespace marey::bench
