#include "engine/jobs/body_job.hpp"

#include <fmt/format.h>

#include "engine/body/drawing.hpp"

namespace marey {
namespace {

/// Good fits have 0.85 and more; a body that is upside down can still pass 0.7.
constexpr float doubtful_overlap = 0.8F;

Start start_or_explain(JobRun& run, const BodyFiles& files, const BodyInputs& inputs, const Body& body,
                       const StartOptions& options) {
  try {
    if (auto start = find_start(run.engine(), inputs.sources, run.range(), inputs.studio, body, options))
      return *start;
  } catch (const ViewsDisagree& disagreement) {
    std::vector<std::string> suspects;
    for (const int view : disagreement.views)
      suspects.push_back(fmt::format("{} as '{}'", files.silhouettes[view], inputs.names[view]));
    throw file_error(
        files.rig,
        fmt::format("the rig does not fit its views: no one person explains the silhouettes{}{}; check "
                    "their order, the calibration, and --unit and --up",
                    suspects.empty() ? "" : ", least of all ", fmt::join(suspects, ", ")));
  }
  throw file_error(
      files.silhouettes.front(),
      fmt::format("no frame from {} on shows a subject in two views; silhouettes must be white on black",
                  run.range().begin));
}

/// Decides of each tracked frame whether the body is on the subject, and looks for them again when not.
class Recovery {
 public:
  Recovery(const Engine& engine, const Start& start, const Body& body, const StartOptions& options)
      : engine_(engine), start_(start), body_(body), options_(options) {}

  /// A new state for this frame, if the subject can be found in it.
  std::optional<BodyState> find(const Frames& frames) {
    if (frames.index < next_attempt_) return std::nullopt;
    const Sighting sighting = sight_subject(frames.grey.view(), start_.studio.cameras);
    if (sighting.points.empty()) return std::nullopt;
    next_attempt_ = frames.index + 5;  // An attempt costs as much as fifty frames.
    if (!finder_) finder_.emplace(engine_, start_.studio, body_, options_.search, options_.seed);
    const FittedPose best = finder_->find(frames.grey, sighting, &start_.state).front();
    return overlap_of(best.mismatch) >= least_overlap ? std::optional(best.state) : std::nullopt;
  }

 private:
  const Engine& engine_;
  const Start& start_;
  const Body& body_;
  const StartOptions& options_;
  std::optional<PoseFinder> finder_;
  std::int64_t next_attempt_ = 0;
};

class BodyJob final : public Job {
 public:
  [[nodiscard]] About about() const override {
    return {"body", "Track a person's pose in several calibrated views",
            "marey body --rig calibration.toml --silhouettes cam1/ cam2/ cam3/ cam4/ --out walk.csv "
            "--overlay walk.mp4"};
  }

  Parameters parameters() override {
    using Role = Parameter::Role;
    Parameters table{file("rig", files_.rig, Role::required_file, "RIG.toml", "the cameras' calibration"),
                     file("silhouettes", files_.silhouettes, Role::required_file, "INPUT...",
                          "white on black, in the rig's order"),
                     file("views", files_.views, Role::optional_file, "INPUT...",
                          "the footage, for edges and the overlay"),
                     file("cameras", files_.cameras, Role::optional_file, "NAME...",
                          "use only these cameras, in this order"),
                     file("out", outs_, Role::required_file, "F.csv", "the joints of each frame")};
    for (Parameter& setting : settings_.parameters()) table.push_back(std::move(setting));
    return table;
  }

  void run(JobRun& run) override { track_body(run, files_, settings_, outs_); }

 private:
  BodyFiles files_;
  std::vector<std::string> outs_;
  BodySettings settings_;
};

}  // namespace

std::vector<JointsRow> track_body(JobRun& run, const BodyFiles& files, BodySettings& settings,
                                  const std::vector<std::string>& outs, bool keep_rows) {
  const bool uses_edges =
      settings.cost == BodySettings::Cost::paper ||
      (settings.cost == BodySettings::Cost::automatic && settings.preset == BodySettings::Preset::paper);
  const BodyInputs inputs = open_body_inputs(run, files, uses_edges || !run.options().overlay.empty());
  std::vector<TextOutput*> csv_files;
  csv_files.reserve(outs.size());
  for (const std::string& out : outs)
    csv_files.push_back(&run.create<TextOutput>(csv_path(out, "joints.csv"), joints_csv_header()));

  VideoOutput* overlay = run.create_overlay(BodyOverlay(inputs.studio.shown_cameras(), {}).size(),
                                            inputs.sources.front()->frame_rate());

  // The first pass finds the subject and their shape.
  settings.resolve(suits_large_batches(run.engine()));
  const Body body = make_body(settings.body_kind());
  StartOptions start_options = settings.start_options();
  start_options.seed = run.options().seed;
  start_options.between_frames = [&] { run.stop_if_asked(); };
  const Start start = start_or_explain(run, files, inputs, body, start_options);
  run.note(fmt::format("{}; a subject {:.2f} m tall appears in frame {}", settings.adopt(start),
                       start.state.values[stature_value], start.frame));

  // The second tracks them.
  const Studio& studio = start.studio;
  BodyOverlay picture(studio.shown_cameras(), body.kind);
  Graph graph;
  const TrackerValues tracker = add_body_tracker(graph, graph.input<GreySet>("images", studio.images), studio,
                                                 body, settings.tracker_options());
  Pipeline& pipeline = run.compile(graph, {tracker.found, tracker.mismatch, tracker.drawn});

  const auto submit = [&](const Frames& frames) {
    if (frames.index == run.range().begin || frames.index == start.frame)
      pipeline.set(tracker.state, start.state);
    return pipeline.submit(frames.grey);
  };
  Recovery recovery(run.engine(), start, body, start_options);
  bool is_lost = false;
  bool has_warned = false;
  std::vector<double> first_times_s;
  std::vector<JointsRow> rows;
  const auto use = [&](const Frames& frames, Pending result) {
    if (first_times_s.empty()) first_times_s = frames.times_s;
    require_in_step(inputs, first_times_s, frames);
    const auto overlap = [&] { return overlap_of(result.get(tracker.mismatch)(0)); };
    is_lost = frames.index >= start.frame && (is_lost || overlap() < least_overlap);
    if (const auto state = is_lost ? recovery.find(frames) : std::nullopt) {
      pipeline.set(tracker.state, *state);
      result = pipeline.submit(frames.grey);
      for (auto& [later, pending] : run.in_flight()) pending = pipeline.submit(later.grey);
      is_lost = false;
    }

    JointsRow row{frames.index, frames.time_s};
    if (frames.index >= start.frame && !is_lost)
      row = {frames.index, frames.time_s, body.joints(result.get(tracker.found)), overlap()};
    if (row.joints && row.confidence < doubtful_overlap && !std::exchange(has_warned, true)) {
      run.note(fmt::format(
          "the body fits frame {} poorly (confidence {:.2f}); check the overlay, the silhouettes and --up",
          row.frame, row.confidence));
    }
    for (TextOutput* csv : csv_files) csv->write(joints_csv_row(row));
    if (overlay != nullptr)
      overlay->write(picture.draw(frames.colour.view(), result.get(tracker.drawn), row), frames.time_s);
    if (keep_rows) rows.push_back(row);
  };
  run.stream(inputs.sources, overlay != nullptr ? static_cast<int>(studio.cameras.size()) : 0, submit, use);
  return rows;
}

std::unique_ptr<Job> make_body_job() { return std::make_unique<BodyJob>(); }

}  // namespace marey
