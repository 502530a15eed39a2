#include "bench/overlap.hpp"

#include <fmt/format.h>

#include <fstream>

#include "engine/geometry/median.hpp"
#include "io/temporary_folder.hpp"
#include "jobs/trace_file.hpp"

namespace marey::bench {
namespace {

/// With the observer of `--trace`, which also writes its file. The two take turns, so that both meet the same
/// noise.
void measure_tracing(Bench& bench, const std::string& name,
                     const std::function<Workload(const Engine&)>& prepare) {
  const io::TemporaryFolder folder;
  std::ofstream file(folder / "trace.json");
  const auto trace = std::make_shared<jobs::TraceFile>(file, name, nullptr);
  EngineOptions options = bench.engine_options();
  options.placement = Placement::dop;
  const Engine plain(options);
  options.observer = trace;
  const std::array workloads{prepare(plain), prepare(Engine(options))};

  std::array<std::vector<float>, 2> frame_ms;
  for (int round = 0; round < 14; ++round) {
    const Workload& work = workloads.at(round % 2);
    frame_ms.at(round % 2).push_back(static_cast<float>(
        tools::measure_pace(*work.pipeline, work.submit, 0, 8, bench.seconds / 2).frame_ms));
  }
  trace->stop();
  const float off_ms = median(frame_ms[0]), on_ms = median(frame_ms[1]);
  bench.add({name + ", cost of tracing", runner_name(plain), 100 * (on_ms / off_ms - 1), "%", "<= 10",
             fmt::format("{:.3g} ms a frame, and {:.3g} without", on_ms, off_ms)});
}

}  // namespace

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
  tools::measure_pace(*overlapped.pipeline, overlapped.submit, 0, frames);
  bench.add(
      {name + ", transfer hidden", runner_name(traced), 100 * trace->hidden_transfer_share(), "%", ">= 80"});
  measure_tracing(bench, name, prepare);
}

}  // namespace marey::bench
