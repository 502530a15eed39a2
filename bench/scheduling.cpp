// What the scheduler itself costs: for each task, and to start.
#include <fmt/format.h>

#include <chrono>

#include "bench/bench.hpp"
#include "engine/geometry/median.hpp"
#include "io/temporary_folder.hpp"
#include "jobs/request.hpp"
#include "scheduler/opencl/api.hpp"
#include "tools/tune/idle_task.hpp"

namespace marey::bench {
namespace {

constexpr int idle_tasks = 200;

/// A chain of tasks that do nothing, or as many side by side.
double us_per_idle_task(const Bench& bench, EngineOptions options, Placement placement, bool as_chain) {
  options.placement = placement;
  const Engine engine(options);
  Graph graph;
  const auto input = graph.input<Array<int>>("word", 1);
  std::vector<ValueId> outputs;
  auto last = input;
  for (int task = 0; task < idle_tasks; ++task)
    outputs.push_back(last = graph.add(tools::IdleTask{}, as_chain ? last : input));
  Pipeline pipeline = engine.compile(graph, as_chain ? std::vector<ValueId>{last} : outputs);
  const auto word = engine.allocate<Array<int>>(1);
  word.view()[0] = 0;
  // One frame at a time on the host, so that no second core hides the cost.
  const Timing timing = time_pipeline(
      pipeline, [&](std::int64_t /*step*/) { return pipeline.submit(word); }, bench.seconds);
  return 1e3 * (placement == Placement::host ? timing.latency_ms : timing.ms) / idle_tasks;
}

cl::Device opencl_device_of(int index) {
  std::vector<std::string> notes;
  return detail::all_devices(notes).at(index);
}

/// The same kernel, enqueued in a plain loop.
double us_per_bare_launch(const Bench& bench, const DeviceInfo& info) {
  const cl::Context context(opencl_device_of(info.index));
  const cl::CommandQueue queue(context);
  const cl::Buffer from(context, CL_MEM_READ_WRITE, sizeof(int)), to(context, CL_MEM_READ_WRITE, sizeof(int));
  cl::Kernel kernel(cl::Program(context, tools::IdleTask::source, true), tools::IdleTask::name);
  kernel.setArg(0, from), kernel.setArg(1, to);
  constexpr int launches = 10 * idle_tasks;
  const auto launch_all = [&](std::int64_t /*step*/) {
    for (int i = 0; i < launches; ++i) queue.enqueueNDRangeKernel(kernel, cl::NullRange, 1, 1);
    queue.finish();
  };
  return 1e3 * time_calls_ms(launch_all, bench.seconds) / launches;
}

/// On a clock that all processes share.
double uptime_ms() {
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

/// Starts this program anew. It prints two moments, of which the first may be 0 for its own start.
float ms_in_child(const Bench& bench, const std::string& what, int device,
                  const std::string& variables = "") {
  const std::string command =
      fmt::format("{} exec '{}' --data '{}' --device {} --child {}", variables,
                  std::filesystem::canonical("/proc/self/exe").string(), bench.data.string(), device, what);
  const double begin_ms = uptime_ms();
  const std::unique_ptr<FILE, int (*)(FILE*)> child(popen(command.c_str(), "r"), pclose);
  double from_ms = 0, to_ms = 0;
  if (!child || std::fscanf(child.get(), "%lf %lf", &from_ms, &to_ms) != 2)
    throw Error("this failed: " + command);
  return static_cast<float>(to_ms - std::max(from_ms, begin_ms));
}

/// What the checks at a device's first use add to a short run. The kernels' binaries are cached in both
/// cases.
void add_first_use(Bench& bench, const Engine& engine) {
  const io::TemporaryFolder cache;
  const auto run_ms = [&] {
    const double begin_ms = uptime_ms();
    ms_in_child(bench, "motion", engine.device()->index,
                fmt::format("XDG_CACHE_HOME='{}'", cache.path().string()));
    return static_cast<float>(uptime_ms() - begin_ms);
  };
  run_ms();
  std::vector<float> first_ms, later_ms;
  for (int round = 0; round < 3; ++round) {
    remove_all(cache / "marey/devices");
    for (const Path& file :
         std::vector<Path>(std::filesystem::directory_iterator(cache / "marey/programs"), {})) {
      if (file.extension() == ".verdict") remove(file);
    }
    first_ms.push_back(run_ms());
    later_ms.push_back(run_ms());
  }
  bench.add({"motion's first run, beyond a later one", runner_name(engine),
             median(first_ms) - median(later_ms), "ms", "<= 2000",
             fmt::format("a later one takes {:.0f} ms", median(later_ms))});
}

struct FirstResultClock final : jobs::JobListener {
  void progress(std::int64_t done, std::optional<std::int64_t> /*total*/) override {
    if (done == 1) fmt::print("0 {:.3f}\n", uptime_ms());
  }
  void warn(const std::string& text) override { fmt::print("{}\n", text); }
};

}  // namespace

void scheduling_cost(Bench& bench) {
  const EngineOptions host{.devices = {"none"}};
  for (const bool as_chain : {true, false}) {
    bench.add({as_chain ? "a host task, in a chain" : "a host task, one of 200 with an output each",
               runner_name(Engine(host)), us_per_idle_task(bench, host, Placement::host, as_chain), "us",
               "<= 3"});
  }
  EngineOptions options = bench.engine_options();
  options.placement = Placement::device;
  const Engine engine(options);
  if (!engine.device()) return;
  const double bare_us = us_per_bare_launch(bench, *engine.device());
  const double task_us = us_per_idle_task(bench, options, Placement::device, true);
  bench.add({"a device task, above a bare enqueue", runner_name(engine), task_us - bare_us, "us", "<= 3",
             fmt::format("{:.2f} against {:.2f} us", task_us, bare_us)});
}

void start_time(Bench& bench) {
  const Engine engine(bench.engine_options());
  if (!engine.device()) return;
  const int device = engine.device()->index;
  ms_in_child(bench, "motion", device);  // The first start fills the cache.
  std::vector<float> driver_ms, motion_ms;
  for (int round = 0; round < 5; ++round) {
    driver_ms.push_back(ms_in_child(bench, "driver", device));
    motion_ms.push_back(ms_in_child(bench, "motion", device));
  }
  bench.add({"motion's first result, beyond the driver's", runner_name(engine),
             median(motion_ms) - median(driver_ms), "ms", "<= 300",
             fmt::format("{:.0f} ms from the program's start; the driver takes {:.0f}", median(motion_ms),
                         median(driver_ms))});
  add_first_use(bench, engine);
}

void run_child(const Bench& bench, const std::string& what) {
  if (what == "driver") {
    const double begin_ms = uptime_ms();
    const cl::Context context(opencl_device_of(std::stoi(bench.device)));
    const cl::CommandQueue queue(context);
    return fmt::print("{:.3f} {:.3f}\n", begin_ms, uptime_ms());
  }
  const io::TemporaryFolder folder;
  FirstResultClock clock;
  jobs::JobRequest{"motion",
                   {{"input", {bench.data / "video/fullhd/drive_1080p.264"}},
                    {"out", {folder / "out"}},
                    {"device", {bench.device}},
                    {"frames", {"0:8"}}}}
      .run(clock);
}

}  // namespace marey::bench
