#include <fmt/core.h>

#include "bench/body_clip.hpp"
#include "bench/overlap.hpp"

namespace marey::bench {
namespace {

Workload tracking(const Engine& engine, const BodyClip& clip, const std::vector<Frames>& frames,
                  const TrackerOptions& options) {
  Graph graph;
  const Studio& studio = clip.start.studio;
  const TrackerValues tracker =
      add_body_tracker(graph, graph.input<GreySet>("images", studio.images), studio, clip.body, options);
  const auto pipeline =
      std::make_shared<Pipeline>(engine.compile(graph, {tracker.found, tracker.mismatch, tracker.drawn}));
  pipeline->set(tracker.state, clip.start.state);
  return {pipeline, [pipeline, frames](std::int64_t step) {
            return pipeline->submit(frames[back_and_forth(step, frames.size())].grey);
          }};
}

double time_tracker(Bench& bench, const std::string& name, const Engine& engine, const Workload& workload,
                    const std::string& target) {
  const Timing timing = time_pipeline(*workload.pipeline, workload.submit, bench.seconds);
  bench.add(timing_row(name, engine, timing, target));
  fmt::print("  ({})\n", describe_tasks(workload.pipeline->report()));
  return timing.ms;
}

void measure_overlap_of(Bench& bench, const std::string& name, const BodyClip& clip,
                        const TrackerOptions& options) {
  measure_overlap(bench, name, [&](const Engine& engine) {
    return tracking(engine, clip, decode_all(engine, clip.sources), options);
  });
}

}  // namespace

void body_speed(Bench& bench) {
  const Path punch = bench.data / "body/punch";
  for (const EngineOptions& runner : bench.runners()) {
    const Engine engine(runner);
    {
      const BodyClip clip(engine, punch, BodyKind::cones, true);
      const auto frames = decode_all(engine, clip.sources);
      const TrackerOptions paper{Likelihood::paper, Search::annealed, 200, 10};
      const TrackerOptions doubled{Likelihood::paper, Search::annealed, 400, 10};
      const double ms = time_tracker(bench, "paper's APF 200x10, punch", engine,
                                     tracking(engine, clip, frames, paper), "<= 1.5");
      time_tracker(bench, "paper's APF 400x10, punch", engine, tracking(engine, clip, frames, doubled),
                   fmt::format("<= {:.3g}", 1.2 * ms));
      if (engine.device()) measure_overlap_of(bench, "paper's APF 200x10", clip, paper);
    }
    const BodyClip clip(engine, punch, BodyKind::capsules, false);
    const TrackerOptions usual{.search = default_search(engine)};
    time_tracker(bench, "default tracker, punch", engine,
                 tracking(engine, clip, decode_all(engine, clip.sources), usual), "<= 4");
    if (engine.device()) measure_overlap_of(bench, "default tracker", clip, usual);
  }
}

}  // namespace marey::bench
