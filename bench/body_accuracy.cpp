#include <fmt/format.h>

#include "bench/body_clip.hpp"
#include "engine/body/joint_error.hpp"
#include "io/joints_reader.hpp"
#include "tests/support/overlap.hpp"

namespace marey::bench {
namespace {

struct Trial {
  jobs::FootageFiles files;
  BodyKind kind = BodyKind::capsules;
  std::optional<body::TrackerOptions> tracker{};
  body::StartOptions start{};
  bool draws = false;
};

struct Result {
  std::vector<body::JointsRow> rows;
  body::Overlap overlap;
  std::vector<body::Overlap> first_overlaps;  ///< Of each view, in the first frame.
};

class Recorder final : public capture::CaptureListener {
 public:
  Recorder(jobs::Run& run, const Trial& trial, const body::Body& body, const io::Footage& footage)
      : run_(run), body_(body), footage_(footage) {
    if (trial.draws) masks_ = run.inputs.open(trial.files.silhouettes);
  }

  void between_frames() override {}
  void found(const body::Subject& /*subject*/, std::int64_t /*frame*/) override {
    masks_ = footage_.in_step(std::move(masks_));
    if (!masks_.empty()) feed_.emplace(run_.engine(), masks_, io::FrameRange{footage_.first_frame()});
  }
  Pipeline& compile(const Graph& graph, const body::TrackerValues& /*values*/,
                    std::vector<ValueId> outputs) override {
    return run_.compile(graph, outputs);
  }

  void add(const body::PoseRow& row, std::span<const DrawnPart> parts) {
    result.rows.push_back(
        {row.frame, row.time_s, row.state ? std::optional(body_.joints(*row.state)) : std::nullopt});
    if (!feed_) return;
    const io::Frames frames = feed_->next().value();
    const std::size_t count = parts.size() / masks_.size();
    for (int view = 0; view < std::ssize(masks_); ++view) {
      const auto add_to = [&](body::Overlap& overlap) {
        overlap.add(body_.kind, parts.subspan(view * count, count), frames.grey.view()[view]);
      };
      add_to(result.overlap);
      if (result.rows.size() == 1) add_to(result.first_overlaps.emplace_back());
    }
  }

  Result result;

 private:
  jobs::Run& run_;
  const body::Body& body_;
  const io::Footage& footage_;
  io::Sources masks_;
  std::optional<io::FrameFeed> feed_;
};

class Scorer {
 public:
  Scorer(Bench& bench, EngineOptions runner)
      : bench_(bench), runner_(std::move(runner)), name_(runner_name(Engine(runner_))) {}

  void add(std::string what, double value, std::string unit, std::string target, std::string detail = "") {
    bench_.add({std::move(what), name_, value, std::move(unit), std::move(target), std::move(detail)});
  }

  [[nodiscard]] Result track(const Trial& trial, int seed = 0) const {
    Result result;
    as_job(runner_, [&](jobs::Run& run) {
      capture::CaptureOptions options{trial.tracker.value_or(default_tracker(run.engine())), trial.start};
      options.start.seed = seed;
      options.start.tries_rivals = trial.kind == BodyKind::capsules;  // The papers' have none.
      io::Footage footage =
          jobs::open_footage(run, trial.files, {.greys = options.tracker.cost == BodyCost::paper});
      const body::Body body = body::make_body(trial.kind);
      Recorder recorder(run, trial, body, footage);
      capture::SilhouetteCapture capture(run.engine(), footage, {}, body, options, recorder);
      while (const auto frame = capture.next(true)) recorder.add(frame->row(), frame->people[0].parts);
      result = recorder.result;
    });
    return result;
  }

  /// The other trackers are only there to compare with, so they get one seed.
  void score(const std::string& what, const Trial& trial, const std::vector<body::JointsRow>& truth,
             std::string target = "") {
    const int seeds = trial.tracker ? 1 : bench_.seeds;
    body::JointError mean, worst;
    for (int seed = 0; seed < seeds; ++seed) {
      const body::JointError error = body::joint_error(track(trial, seed).rows, truth);
      mean.limbs_mm += error.limbs_mm / seeds, mean.all_mm += error.all_mm / seeds;
      worst.limbs_mm = std::max(worst.limbs_mm, error.limbs_mm);
      worst.lost_share = std::max(worst.lost_share, error.lost_share);
    }
    add(what, mean.limbs_mm, "mm", std::move(target),
        fmt::format("15 joints {:.1f} mm; worst of {} seeds {:.1f} mm and {:.1f}% lost", mean.all_mm, seeds,
                    worst.limbs_mm, 100 * worst.lost_share));
  }

 private:
  Bench& bench_;
  EngineOptions runner_;
  std::string name_;
};

constexpr std::array rendered{"walk", "run", "kick", "punch"};

void score_half_rate(std::vector<Scorer>& scorers, const Path& folder) {
  auto truth = io::read_joints(folder / "truth.csv");
  std::erase_if(truth, [](const body::JointsRow& row) { return row.frame % 2 != 0; });
  Cut cut;
  for (body::JointsRow& row : truth) cut.emplace_back(std::exchange(row.frame, row.frame / 2));
  const EditedClip clip(folder, cut, 0.5);
  for (Scorer& scorer : scorers)
    scorer.score(folder.filename().string() + ", half the frame rate", {clip.files()}, truth, "<= 28");
}

void score_gap(std::vector<Scorer>& scorers, const Path& folder, int seeds) {
  constexpr int begin = 50, end = 110;
  const auto truth = io::read_joints(folder / "truth.csv");
  Cut cut;
  for (int frame = 0; frame < std::ssize(truth); ++frame)
    cut.push_back(frame >= begin && frame < end ? std::nullopt : std::optional(frame));
  const EditedClip clip(folder, cut);
  for (Scorer& scorer : scorers) {
    int slowest = 0, filled = 0;
    for (int seed = 0; seed < seeds; ++seed) {
      const auto rows = scorer.track({clip.files()}, seed).rows;
      filled += static_cast<int>(std::count_if(&rows.at(begin), &rows.at(end),
                                               [](const body::JointsRow& row) { return row.joints; }));
      int frame = end;
      while (frame < std::ssize(rows) && body::joint_error({rows[frame]}, {truth[frame]}).limbs_mm >= 30)
        ++frame;
      slowest = std::max(slowest, frame - end);
    }
    scorer.add(folder.filename().string() + ", frames over 30 mm after a gap", slowest, "", "<= 10",
               fmt::format("the worst of {} seeds; {} rows in the gap are not empty", seeds, filled));
  }
}

void score_one_view(Scorer& scorer, const Path& walk) {
  const auto truth = io::read_joints(walk / "truth.csv");
  for (const bool is_posed : {false, true}) {
    Trial trial{silhouette_files(walk),
                BodyKind::cuboids,
                body::TrackerOptions{.search = BodySearch::synchronous},
                {},
                true};
    trial.files = {
        .rig = trial.files.rig, .silhouettes = {trial.files.silhouettes.front()}, .cameras = {"cam_01"}};
    if (is_posed) trial.start.first_poses = {truth.front()};
    if (!is_posed) trial.start.height_m = 1.75F;
    const Result result = scorer.track(trial);
    scorer.add(fmt::format("walk, one view, paper's PSO, {}: IoU", is_posed ? "first pose" : "height"),
               result.overlap.intersection_over_union(), "", ">= 0.86",
               fmt::format("joints {:.0f} mm", body::joint_error(result.rows, truth).limbs_mm));
  }
}

}  // namespace

void body_accuracy(Bench& bench) {
  const Path clips = bench.data / "body";
  std::vector<Scorer> scorers;
  for (const EngineOptions& runner : bench.runners()) scorers.emplace_back(bench, runner);
  const auto truth_of = [&](const char* name) { return io::read_joints(clips / name / "truth.csv"); };
  for (Scorer& scorer : scorers) {
    for (const char* name : rendered)
      scorer.score(name, {colour_files(clips / name)}, truth_of(name), "<= 20");
    scorer.score("cartwheel", {colour_files(clips / "cartwheel")}, truth_of("cartwheel"), "<= 28");
    scorer.score("balance", {colour_files(clips / "balance")},
                 io::read_joints(clips / "balance/reference.csv"), "<= 38");
  }
  for (const char* name : rendered) score_half_rate(scorers, clips / name);
  score_gap(scorers, clips / "walk", bench.seeds);
}

void silhouette_accuracy(Bench& bench) {
  const Path clips = bench.data / "body";
  for (const EngineOptions& runner : bench.runners()) {
    Scorer scorer(bench, runner);
    for (const char* name : rendered)
      scorer.score(fmt::format("{}, from exact silhouettes", name), {silhouette_files(clips / name)},
                   io::read_joints(clips / name / "truth.csv"), "<= 25");
    scorer.add("crane, IoU",
               scorer.track({.files = silhouette_files(clips / "crane"), .draws = true})
                   .overlap.intersection_over_union(),
               "", ">= 0.89");

    const auto office =
        scorer.track({.files = silhouette_files(clips / "office"), .draws = true}).first_overlaps;
    const auto worst = std::ranges::min(office, {}, &body::Overlap::share_on_silhouette);
    scorer.add("office, first pose on the silhouette", worst.share_on_silhouette(), "", "",
               "its share in the worst view");
  }
}

void tracker_comparison(Bench& bench) {
  const Path clips = bench.data / "body";
  Scorer scorer(bench, bench.runners().front());
  score_one_view(scorer, clips / "walk");
  for (const char* name : rendered) {
    const auto truth = io::read_joints(clips / name / "truth.csv");
    const auto score = [&](const char* what, BodyKind kind, body::TrackerOptions options) {
      scorer.score(fmt::format("{}, {}", name, what), {silhouette_files(clips / name), kind, options}, truth);
    };
    score("paper's APF", BodyKind::cones, {BodyCost::paper, BodySearch::annealed});
    score("paper's PSO", BodyKind::cuboids, {.search = BodySearch::synchronous});
    score("synchronous PSO, capsules", BodyKind::capsules, {.search = BodySearch::synchronous});
    score("asynchronous PSO, capsules", BodyKind::capsules, {.search = BodySearch::asynchronous});
  }
}

}  // namespace marey::bench
