#include "bench/placement.hpp"

#include <fmt/format.h>

#include "bench/resident.hpp"
#include "engine/geometry/median.hpp"
#include "marey/flow.hpp"
#include "marey/motion.hpp"

namespace marey::bench {
namespace {

using AddJob = std::vector<ValueId> (*)(Graph&, const Value<GreyImage>&);

std::vector<ValueId> add_motion_job(Graph& graph, const Value<GreyImage>& frame) {
  const MotionValues motion = add_motion(graph, frame, {});
  return {motion.camera, motion.objects, motion.mask};
}

std::vector<ValueId> add_flow_job(Graph& graph, const Value<GreyImage>& frame) {
  const auto now = graph.add(BuildPyramid{flow_levels(frame.shape)}, frame);
  return {add_flow(graph, graph.previous(now), now, {}).flow};
}

Workload from_host_memory(const Engine& engine, const ResidentClip& clip, AddJob add_job) {
  const Size size = as_view(clip.at(0)).size;
  Graph graph;
  const auto outputs = add_job(graph, graph.input<GreyImage>("frame", size));
  std::vector<Buffer<GreyImage>> frames;
  for (int frame = 0; frame < 8; ++frame)
    GreyImage::copy(as_view(clip.at(frame)), frames.emplace_back(engine.allocate<GreyImage>(size)).view());
  const auto pipeline = std::make_shared<Pipeline>(engine.compile(graph, outputs));
  return {pipeline, [pipeline, frames](std::int64_t step) {
            return pipeline->submit(frames[back_and_forth(step, frames.size())]);
          }};
}

std::string describe_places(const PipelineReport& report) {
  std::array<int, 3> counts{};
  for (const TaskReport& task : report.tasks) counts.at(static_cast<std::size_t>(task.placed)) += task.calls;
  return fmt::format("{}/{}/{} tasks on host/device/split after {} trials", counts[0], counts[1], counts[2],
                     report.trials);
}

}  // namespace

void compare_auto(Bench& bench, const std::string& name,
                  const std::function<Workload(const Engine&)>& prepare) {
  constexpr std::array names{"auto", "dop", "host", "device"};
  constexpr int rounds = 3, warm_up = 6;
  std::vector<Engine> engines;
  for (std::size_t placement = 0; placement < names.size(); ++placement) {
    EngineOptions options = bench.engine_options();
    options.placement = static_cast<Placement>(placement);
    engines.emplace_back(options);
  }

  // The placements take turns, each time with a new pipeline, so that drift hits all alike.
  std::array<std::vector<float>, names.size()> times_ms;
  std::string places;
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (names.at(i)[0] == 'd' && !engines[i].device()) continue;
      if (round > 0 && times_ms.at(i)[0] > 2 * times_ms[0][0]) continue;  // It cannot be the best.
      const Workload work = prepare(engines[i]);
      tools::measure_pace(*work.pipeline, work.submit, 0, warm_up);
      times_ms.at(i).push_back(static_cast<float>(
          tools::measure_pace(*work.pipeline, work.submit, warm_up, 8, bench.seconds).frame_ms));
      if (i > 0 || round + 1 < rounds || !engines[i].device()) continue;

      // Dearer trials wait until a run is long enough to pay for them.
      const tools::Pace learning = tools::measure_pace(*work.pipeline, work.submit, 0, 8, 4 * bench.seconds);
      const tools::Pace later =
          tools::measure_pace(*work.pipeline, work.submit, learning.frames, 8, bench.seconds);
      places =
          fmt::format("; later {:.3g}, with {}", later.frame_ms, describe_places(work.pipeline->report()));
    }
  }

  float best_ms = HUGE_VALF;
  std::string detail;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (times_ms.at(i).empty()) continue;
    detail += fmt::format("{}{} {:.3g}", i > 0 ? ", " : "", names.at(i), median(times_ms.at(i)));
    if (i > 0) best_ms = std::min(best_ms, median(times_ms.at(i)));
  }
  bench.add({"auto over the best: " + name, runner_name(engines[0]), median(times_ms[0]) / best_ms, "",
             "<= 1.03", detail + places});
}

void auto_placement(Bench& bench) {
  for (const Size size : {Size{160, 120}, {320, 240}, {640, 480}, {1280, 720}, full_hd, {3840, 2160}}) {
    const ResidentClip clip(bench, size, false);
    for (const auto& job :
         {std::pair<const char*, AddJob>{"motion", add_motion_job}, {"flow", add_flow_job}}) {
      compare_auto(bench, fmt::format("{} {}x{}", job.first, size.width, size.height),
                   [&](const Engine& engine) { return from_host_memory(engine, clip, job.second); });
    }
  }
}

void long_run(Bench& bench) {
  constexpr int frames = 100000, settled = 10000;
  const ResidentClip clip(bench, {160, 120}, false);
  for (const EngineOptions& runner : bench.runners()) {
    const Engine engine(runner);
    const Workload motion = from_host_memory(engine, clip, add_motion_job);
    tools::measure_pace(*motion.pipeline, motion.submit, 0, settled);
    const double before_mb = resident_mb();
    for (int first = settled; first < frames; first += settled)
      tools::measure_pace(*motion.pipeline, motion.submit, first, settled);
    bench.add({"motion 160x120, growth over 100,000 frames", runner_name(engine), resident_mb() - before_mb,
               "MB", "flat", fmt::format("from {:.0f} MB at frame 10,000", before_mb)});
  }
}

}  // namespace marey::bench
