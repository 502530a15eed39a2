#include "bench/overlap.hpp"

#include <fmt/format.h>

namespace marey::bench {

void measure_overlap(Bench& bench, const std::string& name,
                     const std::function<Workload(const Engine&)>& prepare) {
  EngineOptions options = bench.engine_options();
  options.overlap = false;
  const Engine serial(options);
  const Workload one_by_one = prepare(serial);
  bench.add(timing_row(name + ", no overlap", serial,
                       time_pipeline(*one_by_one.pipeline, one_by_one.submit, bench.seconds),
                       one_by_one.floor));

  const auto trace = std::make_shared<Trace>();
  options.overlap = true;
  options.observer = trace;
  const Engine traced(options);
  const Workload overlapped = prepare(traced);
  constexpr int frames = 300;
  const double begin_us = trace_clock_us();
  tools::measure_pace(*overlapped.pipeline, overlapped.submit, 0, frames);
  bench.add({name + ", transfer hidden", runner_name(traced), 100 * trace->hidden_transfer_share(), "%",
             ">= 80",
             fmt::format("{:.3g} ms a frame while tracing", (trace_clock_us() - begin_us) / 1e3 / frames)});
}

}  // namespace marey::bench
