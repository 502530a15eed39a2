#include "bench/bench.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <fstream>

namespace marey::bench {

void Bench::add(Row row) {
  fmt::print("{:<44} {:<24} {:>8.4g} {:<3} {:<9} {}\n", row.name, row.runner, row.value, row.unit, row.target,
             row.detail);
  std::fflush(stdout);
  rows.push_back(std::move(row));
}

std::vector<EngineOptions> Bench::runners() const {
  std::vector<EngineOptions> all{{.devices = {"none"}}};
  if (Engine(engine_options()).device()) all.insert(all.begin(), engine_options());
  return all;
}

std::string runner_name(const Engine& engine) {
  return engine.device() ? engine.device()->name : fmt::format("host, {} threads", engine.threads());
}

std::vector<Frames> decode_all(FrameFeed& feed) {
  std::vector<Frames> clip;
  while (auto frames = feed.next()) clip.push_back(*frames);
  return clip;
}

std::vector<Frames> decode_all(const Engine& engine, const Sources& sources) {
  FrameFeed feed(engine, sources, {});
  return decode_all(feed);
}

double resident_mb() {
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * static_cast<double>(sysconf(_SC_PAGESIZE)) / 1e6;
}

std::size_t back_and_forth(std::int64_t step, std::size_t count) {
  const std::size_t place = static_cast<std::size_t>(step) % (2 * count - 2);
  return place < count ? place : 2 * count - 2 - place;
}

Timing time_pipeline(const Pipeline& pipeline, const SubmitStep& submit, double seconds) {
  constexpr int warm_up = 8;
  measure_pace(pipeline, submit, 0, warm_up);

  std::vector<double> latencies_us;
  std::int64_t step = warm_up;
  for (const double end_us = trace_clock_us() + seconds * 3e5;
       latencies_us.size() < 5 || trace_clock_us() < end_us; ++step) {
    const double begin_us = trace_clock_us();
    submit(step).wait();
    latencies_us.push_back(trace_clock_us() - begin_us);
  }
  std::ranges::sort(latencies_us);
  const double latency_us = latencies_us[latencies_us.size() / 2];

  return {measure_pace(pipeline, submit, step, 16, seconds).frame_ms, latency_us / 1e3};
}

double time_calls_ms(const std::function<void(std::int64_t step)>& call, double seconds) {
  constexpr int warm_up = 3;
  std::int64_t step = 0;
  while (step < warm_up) call(step++);
  const double begin_us = trace_clock_us();
  while (step < warm_up + 5 || trace_clock_us() < begin_us + seconds * 1e6) call(step++);
  return (trace_clock_us() - begin_us) / 1e3 / static_cast<double>(step - warm_up);
}

Row timing_row(std::string name, const Engine& engine, Timing timing, std::string target) {
  return {std::move(name),
          runner_name(engine),
          timing.ms,
          "ms",
          engine.device() ? std::move(target) : "",
          fmt::format("latency {:.3g} ms", timing.latency_ms)};
}

std::string describe_tasks(const PipelineReport& report) {
  auto tasks = report.tasks;
  std::ranges::sort(tasks, std::greater{}, &TaskReport::ms);
  std::string text;
  for (const TaskReport& task : tasks)
    text += fmt::format("{}{} {:.3f}", text.empty() ? "" : ", ", task.name, task.ms);
  return text;
}

}  // namespace marey::bench
