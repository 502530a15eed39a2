#include <fmt/core.h>

#include "bench/bench.hpp"
#include "bench/body_clip.hpp"
#include "engine/body/drawing.hpp"
#include "engine/body/joint_error.hpp"
#include "engine/body/joints_reader.hpp"

namespace marey::bench {
namespace {

struct Tracked {
  std::vector<JointsRow> rows;
  Overlap overlap;
};

/// The job's second pass, but with no second start: a subject who is lost here stays lost.
Tracked track(const Engine& engine, const BodyClip& clip, const TrackerOptions& options, bool draws) {
  Graph graph;
  const Studio& studio = clip.start.studio;
  const TrackerValues tracker =
      add_body_tracker(graph, graph.input<GreySet>("images", studio.images), studio, clip.body, options);
  Pipeline pipeline = engine.compile(graph, {tracker.found, tracker.drawn});
  pipeline.set(tracker.state, clip.start.state);

  Tracked tracked;
  const std::size_t parts = clip.body.model.part_count;
  FrameFeed feed(engine, clip.sources, {clip.start.frame});
  while (const auto frames = feed.next()) {
    const Pending result = pipeline.submit(frames->grey);
    tracked.rows.push_back({frames->index, frames->time_s, clip.body.joints(result.get(tracker.found))});
    for (int view = 0; draws && view < std::ssize(studio.cameras); ++view) {
      tracked.overlap.add(clip.body.kind, result.get(tracker.drawn).subspan(view * parts, parts),
                          frames->grey.view()[view]);
    }
  }
  return tracked;
}

void score_clip(Bench& bench, const Engine& engine, const std::string& name, bool as_paper) {
  const Path folder = bench.data / "body" / name;
  const auto truth = read_joints(folder / "truth.csv");
  const TrackerOptions options = as_paper ? TrackerOptions{Likelihood::paper, Search::annealed}
                                          : TrackerOptions{.search = default_search(engine)};
  const int seeds = as_paper ? 1 : bench.seeds;
  JointError mean;
  JointError worst;
  for (int seed = 0; seed < seeds; ++seed) {
    const BodyClip clip(engine, folder, as_paper ? BodyKind::cones : BodyKind::capsules, as_paper, seed);
    const JointError error = joint_error(track(engine, clip, options, false).rows, truth);
    mean.limbs_mm += error.limbs_mm / seeds, mean.all_mm += error.all_mm / seeds;
    worst.limbs_mm = std::max(worst.limbs_mm, error.limbs_mm),
    worst.lost_share = std::max(worst.lost_share, error.lost_share);
  }
  bench.add({fmt::format("{}, joint error{}", name, as_paper ? ", paper's APF" : ""), runner_name(engine),
             mean.limbs_mm, "mm", as_paper ? "" : "<= 25",
             fmt::format("15 joints {:.1f} mm; worst of {} seeds {:.1f} mm and {:.1f}% lost", mean.all_mm,
                         seeds, worst.limbs_mm, 100 * worst.lost_share)});
}

}  // namespace

void body_accuracy(Bench& bench) {
  for (const EngineOptions& runner : bench.runners()) {
    const Engine engine(runner);
    for (const bool as_paper : {false, true}) {
      for (const char* name : {"walk", "run", "kick", "punch"}) score_clip(bench, engine, name, as_paper);
    }
    const BodyClip crane(engine, bench.data / "body/crane", BodyKind::capsules, false);
    bench.add(
        {"crane, IoU of the drawn body", runner_name(engine),
         track(engine, crane, {.search = default_search(engine)}, true).overlap.intersection_over_union(), "",
         ">= 0.89"});
  }
}

}  // namespace marey::bench
