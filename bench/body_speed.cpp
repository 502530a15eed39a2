#include <fmt/format.h>

#include "bench/body_clip.hpp"
#include "bench/placement.hpp"
#include "jobs/request.hpp"

namespace marey::bench {
namespace {

/// Footage whose subject has been found, ready for timing trackers on.
class StartedClip {
 public:
  StartedClip(Bench& bench, jobs::Run& run, const jobs::FootageFiles& files, BodyKind kind,
              body::StartOptions options = {}, bool greys = false)
      : bench_(bench),
        engine_(run.engine()),
        footage_(jobs::open_footage(run, files, {.greys = greys})),
        body_(body::make_body(kind)) {
    capture::LookAhead look_ahead(engine_, footage_, [] {});
    body::Initialiser initialiser(engine_, look_ahead.packer(), footage_.whole_rig(), body_,
                                  std::move(options), [] {});
    const body::InitialTrack start = initialiser.start(look_ahead.read({}, 30).frames).value();
    setup_ = initialiser.subject()->in_metres(footage_.setup());
    first_ = start.frame;
    state_ = start.state_before(first_, body_);
  }

  double time(const std::string& name, const body::TrackerOptions& options,
              const std::string& target) const {  // NOLINT(modernize-use-nodiscard)
    const Workload workload = tracking(engine_, options);
    const Timing timing = time_pipeline(*workload.pipeline, workload.submit, bench_.seconds);
    bench_.add(timing_row(name, engine_, timing, workload.floor, target));
    fmt::print("  ({})\n", describe_tasks(workload.pipeline->report()));
    return timing.ms;
  }

  [[nodiscard]] double frame_ms(const Engine& engine, const body::TrackerOptions& options) const {
    const Workload workload = tracking(engine, options);
    return time_pipeline(*workload.pipeline, workload.submit, bench_.seconds).ms;
  }

  void time_overlap(const std::string& name, const body::TrackerOptions& options) const {
    if (engine_.device())
      measure_overlap(bench_, name, [&](const Engine& engine) { return tracking(engine, options); });
  }

  void time_placements(const std::string& name, const body::TrackerOptions& options) const {
    compare_auto(bench_, name, [&](const Engine& engine) { return tracking(engine, options, 24); });
  }

 private:
  [[nodiscard]] Workload tracking(const Engine& engine, const body::TrackerOptions& options,
                                  std::int64_t frames_wanted = 150) const {
    Graph graph;
    const body::TrackerValues tracker =
        body::add_body_tracker(graph, footage_.add_inputs(graph), setup_, body_, options);
    const auto pipeline =
        std::make_shared<Pipeline>(engine.compile(graph, {tracker.found, tracker.counts, tracker.drawn}));
    pipeline->set(tracker.state, state_);
    const std::int64_t max_frames = footage_.extracts_silhouettes() ? 30 : frames_wanted;
    const auto feed = footage_.feed(engine, {first_, first_ + max_frames});
    const auto frames = decode_all(*feed);
    const auto bytes =
        static_cast<double>(frames[0].grey.shape.pixels() + 3 * frames[0].colour.shape.pixels());
    return {pipeline,
            [this, pipeline, frames](std::int64_t step) {
              return footage_.submit(*pipeline, frames[back_and_forth(step, frames.size())]);
            },
            body_floor(options, body_, static_cast<int>(setup_.cameras.size()), bytes)};
  }

  Bench& bench_;
  const Engine& engine_;
  io::Footage footage_;
  body::Body body_;
  multiview::CameraSetup setup_;
  std::int64_t first_ = 0;
  BodyState state_{};
};

void time_trackers(Bench& bench, jobs::Run& run) {
  const Path clips = bench.data / "body";
  const StartedClip cones(bench, run, silhouette_files(clips / "punch"), BodyKind::cones, {}, true);
  const body::TrackerOptions paper{BodyCost::paper, BodySearch::annealed, 200, 10};
  const double ms = cones.time("paper's APF 200x10, punch", paper, "<= 0.8");
  cones.time("paper's APF 400x10, punch", {BodyCost::paper, BodySearch::annealed, 400, 10},
             fmt::format("<= {:.3g}", 1.2 * ms));
  cones.time_overlap("paper's APF 200x10", paper);

  const body::TrackerOptions usual = default_tracker(run.engine());
  const StartedClip capsules(bench, run, silhouette_files(clips / "punch"), BodyKind::capsules);
  capsules.time("default tracker, punch", usual, "<= 0.9");
  capsules.time_overlap("default tracker", usual);

  const jobs::FootageFiles one_view{.rig = {clips / "walk/calibration.toml"},
                                    .silhouettes = {clips / "walk/mask01.mkv"},
                                    .cameras = {"cam_01"}};
  const StartedClip cuboids(bench, run, one_view, BodyKind::cuboids, {.height_m = 1.75F});
  cuboids.time("paper's PSO 500x5, one view of walk", {BodyCost::spans, BodySearch::synchronous, 500, 5},
               "<= 0.6");
  cuboids.time("paper's PSO 4000x10, one view of walk", {BodyCost::spans, BodySearch::synchronous, 4000, 10},
               "<= 6");

  StartedClip(bench, run, colour_files(clips / "balance"), BodyKind::capsules)
      .time("default tracker, balance in colour", usual, "<= 4");
}

/// Runs the whole job, and calls `see` with each row's number.
void run_job(const EngineOptions& runner, const jobs::FootageFiles& files,
             const std::function<void(std::int64_t)>& see,
             const std::vector<std::string>& cues = {"keypoints", "silhouettes", "edges"}) {
  struct Listener final : jobs::JobListener {
    std::function<void(std::int64_t)> see;
    void progress(std::int64_t done, std::optional<std::int64_t> /*total*/) override { see(done - 1); }
  } listener;
  listener.see = see;
  jobs::JobRequest{"body",
                   {{"rig", files.rig},
                    {"views", files.views},
                    {"backgrounds", files.backgrounds},
                    {"silhouettes", files.silhouettes},
                    {"cues", cues},
                    {"out", {"/dev/null"}},
                    {"device", runner.devices},
                    {"threads", {std::to_string(runner.threads)}}}}
      .run(listener);
}

}  // namespace

void body_speed(Bench& bench) {
  for (const EngineOptions& runner : bench.runners())
    as_job(runner, [&](jobs::Run& run) { time_trackers(bench, run); });
}

void auto_placement_of_body(Bench& bench) {
  as_job(bench.engine_options(), [&](jobs::Run& run) {
    const StartedClip clip(bench, run, silhouette_files(bench.data / "body/punch"), BodyKind::capsules);
    for (const int particles : {50, 200, 1000, 4000})
      clip.time_placements(fmt::format("body, {} particles", particles), {.particles = particles});
  });
}

void body_job_speed(Bench& bench) {
  const Path walk = bench.data / "body/walk";
  std::int64_t frames = 0;
  for (const EngineOptions& runner : bench.runners()) {
    double ms = 0;
    for (int round = 0; round < 2; ++round) {  // The first builds the kernels.
      const double begin_us = trace_clock_us();
      run_job(runner, colour_files(walk), [&](std::int64_t frame) { frames = frame + 1; });
      ms = (trace_clock_us() - begin_us) / 1e3;
    }
    bench.add({"walk from its files, start included", runner_name(Engine(runner)),
               1e3 * static_cast<double>(frames) / ms, "fps", ">= 60"});
  }

  // The pace and the memory of a long clip, from the end of its first tenth on.
  Cut cut;
  for (int step = 0; step < 10 * frames; ++step) cut.emplace_back(back_and_forth(step, frames));
  const EditedClip longer(walk, cut);
  const EngineOptions runner = bench.runners().front();
  double early_mb = 0, late_mb = 0, early_us = 0, late_us = 0;
  const auto see = [&](std::int64_t frame) {
    if (frame == frames - 1) early_mb = resident_mb(), early_us = trace_clock_us();
    if (frame == 10 * frames - 1) late_us = trace_clock_us(), late_mb = resident_mb();
  };
  run_job(runner, longer.files(), see);
  const std::string name = runner_name(Engine(runner));
  bench.add({"walk ten times over, with keypoints", name,
             (late_us - early_us) / 9e3 / static_cast<double>(frames), "ms"});
  bench.add({"walk ten times over, memory growth", name, late_mb - early_mb, "MB", "flat",
             fmt::format("from {:.0f} MB at the end of the first", early_mb)});

  run_job(runner, longer.files(), see, {"silhouettes", "edges"});
  as_job(runner, [&](jobs::Run& run) {
    const Engine& engine = run.engine();
    const double decoding_ms = time_feed_ms(*jobs::open_footage(run, longer.files()).feed(engine, {}));
    const double engine_ms =
        StartedClip(bench, run, longer.files(), BodyKind::capsules).frame_ms(engine, default_tracker(engine));
    bench.add(whole_job_row("the same without keypoints", engine,
                            (late_us - early_us) / 9e3 / static_cast<double>(frames), decoding_ms,
                            engine_ms));
  });
}

void body_on_cores(Bench& bench) {
  as_job({.devices = {"none"}}, [&](jobs::Run& run) {
    const StartedClip clip(bench, run, silhouette_files(bench.data / "body/punch"), BodyKind::capsules);
    bench.add(cores_row("body 2000x10, punch", [&](int threads) {
      return clip.frame_ms(Engine({.devices = {"none"}, .threads = threads}), {});
    }));
  });
}

}  // namespace marey::bench
