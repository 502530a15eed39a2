#include "bench/bench.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <fstream>
#include <opencv2/core.hpp>

namespace marey::bench {

void Bench::add(Row row) {
  const auto remark = [&](const std::string& text) { row.detail += (row.detail.empty() ? "" : "; ") + text; };
  if (row.floor) {
    remark(fmt::format("{:.1f} times the floor of {:.3g} ms ({})", row.value / row.floor->ms(),
                       row.floor->ms(), row.floor->bound()));
  }
  for (const Row& peer : rows) {
    if (peer.name == row.name && peer.runner == opencv_name() && row.unit == "ms" &&
        row.runner.starts_with("host"))
      remark(fmt::format("{:.2f} times OpenCV's speed", peer.value / row.value));
  }
  fmt::print("{:<44} {:<24} {:>8.4g} {:<3} {:<9} {}\n", row.name, row.runner, row.value, row.unit, row.target,
             row.detail);
  if (const std::string summary = kernels ? kernels->take_summary() : ""; !summary.empty())
    fmt::print("  [{}]\n", summary);
  std::fflush(stdout);
  rows.push_back(std::move(row));
}

std::vector<EngineOptions> Bench::runners() const {
  std::vector<EngineOptions> all;
  if (Engine(engine_options()).device()) all.push_back(engine_options());
  if (measures_host) all.push_back({.devices = {"none"}});
  return all;
}

std::string runner_name(const Engine& engine) {
  return engine.device() ? engine.device()->name : fmt::format("host, {} threads", engine.threads());
}

std::vector<io::Frames> decode_all(io::FrameFeed& feed) {
  std::vector<io::Frames> clip;
  while (auto frames = feed.next()) clip.push_back(*frames);
  return clip;
}

std::vector<io::Frames> decode_all(const Engine& engine, const io::Sources& sources) {
  io::FrameFeed feed(engine, sources, {});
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

Timing time_pipeline(const Pipeline& pipeline, const tools::SubmitStep& submit, double seconds) {
  constexpr int warm_up = 8;
  tools::measure_pace(pipeline, submit, 0, warm_up);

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

  return {tools::measure_pace(pipeline, submit, step, 16, seconds).frame_ms, latency_us / 1e3};
}

double time_calls_ms(const std::function<void(std::int64_t step)>& call, double seconds) {
  constexpr int warm_up = 3;
  std::int64_t step = 0;
  while (step < warm_up) call(step++);
  const double begin_us = trace_clock_us();
  while (step < warm_up + 5 || trace_clock_us() < begin_us + seconds * 1e6) call(step++);
  return (trace_clock_us() - begin_us) / 1e3 / static_cast<double>(step - warm_up);
}

Row timing_row(std::string name, const Engine& engine, Timing timing, const Floor& floor,
               std::string target) {
  const bool is_gpu = engine.device() && engine.device()->type == DeviceType::gpu;
  return {std::move(name),
          runner_name(engine),
          timing.ms,
          "ms",
          is_gpu ? std::move(target) : "",
          fmt::format("latency {:.3g} ms", timing.latency_ms),
          is_gpu ? std::optional(floor) : std::nullopt};
}

std::string opencv_name() { return fmt::format("OpenCV " CV_VERSION ", {} threads", cv::getNumThreads()); }

Path drive_file(const Bench& bench) { return bench.data / "video/fullhd/drive_1080p.264"; }

Row cores_row(const std::string& name, const std::function<double(int threads)>& time_ms) {
  const Engine host({.devices = {"none"}});
  const double one_ms = time_ms(1), all_ms = time_ms(host.threads());
  return {name + ", speed over one thread",
          runner_name(host),
          one_ms / all_ms,
          "",
          host.threads() == 16 ? ">= 8" : "",
          fmt::format("{:.3g} ms against {:.3g}", all_ms, one_ms)};
}

Row whole_job_row(const std::string& name, const Engine& engine, double job_ms, double decoding_ms,
                  double engine_ms) {
  return {name + ", share of the slower half's speed",
          runner_name(engine),
          100 * std::max(decoding_ms, engine_ms) / job_ms,
          "%",
          engine.device() ? ">= 85" : "",
          fmt::format("{:.3g} ms a frame; decoding alone {:.3g}, the engine alone {:.3g}", job_ms,
                      decoding_ms, engine_ms)};
}

double time_feed_ms(io::FrameFeed& feed) {
  const double begin_us = trace_clock_us();
  double frames = 0;
  while (feed.next()) ++frames;
  return (trace_clock_us() - begin_us) / 1e3 / frames;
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
