#include "tools/profile/comparison.hpp"

#include <fmt/format.h>

#include <sstream>

#include "io/image_files.hpp"
#include "io/pipe_input.hpp"

namespace marey::tools {
namespace {

constexpr int warm_up_frames = 4;
constexpr int min_timed_frames = 8;
constexpr int traced_frames = 40;

/// A trace that ignores all spans until `is_open` is set.
struct GatedTrace final : Observer {
  void record(Span span) override {
    if (is_open) trace.record(std::move(span));
  }
  std::atomic<bool> is_open = false;
  Trace trace;
};

class Runner {
 public:
  Runner(const detail::Recording& recording, double seconds, jobs::JobListener& listener)
      : recording_(recording), seconds_(seconds), listener_(listener) {}

  [[nodiscard]] ProfileRun time(const std::string& placement, const Engine& engine) const {
    auto replay = recording_.replay_on(engine);
    run(replay, 0, warm_up_frames, 0);
    const Pace pace = run(replay, warm_up_frames, min_timed_frames, seconds_);
    return {placement, engine.options().overlap, engine.description(), pace, replay.pipeline.report()};
  }

  /// Timing every task slows a device's queue, so the trace comes from a separate run.
  void trace(EngineOptions options, ProfileRun& timed) const {
    const auto gate = std::make_shared<GatedTrace>();
    options.observer = gate;
    options.times_every_task = true;
    auto replay = recording_.replay_on(Engine(options));
    const Pace before = run(replay, 0, warm_up_frames, timed.report.moves > 0 ? seconds_ : 0);
    gate->is_open = true;
    run(replay, before.frames, std::min<std::int64_t>(timed.pace.frames, traced_frames), 0);
    timed.spans = gate->trace.spans();
    if (timed.report.upload_bytes + timed.report.download_bytes > 0)
      timed.hidden_share = gate->trace.hidden_transfer_share();
  }

 private:
  Pace run(detail::Recording::Replay& replay, std::int64_t first, std::int64_t min_frames,
           double seconds) const {
    const auto submit = [&](std::int64_t step) {
      if (listener_.wants_stop()) throw Interrupted();
      return replay.submit(step);
    };
    return measure_pace(replay.pipeline, submit, first, min_frames, seconds);
  }

  const detail::Recording& recording_;
  double seconds_;
  jobs::JobListener& listener_;
};

std::vector<std::pair<std::string, EngineOptions>> placements_to_compare(const EngineOptions& asked) {
  const auto under = [&](Placement placement) {
    EngineOptions options = asked;
    options.placement = placement;
    return options;
  };
  return {{"serial", {.placement = Placement::host, .threads = 1}},
          {"tbb", {.placement = Placement::host, .threads = asked.threads}},
          {"dop", under(Placement::dop)},
          {"device", under(Placement::device)},
          {"auto", under(Placement::automatic)}};
}

std::vector<ProfileRun> run_placements(const Runner& runner, const EngineOptions& asked, bool in_full,
                                       jobs::JobListener& listener) {
  std::vector<ProfileRun> runs;
  for (auto [name, options] : placements_to_compare(asked)) {
    for (const bool overlap : {true, false}) {
      if (!overlap && !in_full) continue;
      options.overlap = overlap;
      const Engine engine(options);
      if (!engine.device() && (name == "dop" || name == "device")) {
        if (overlap && in_full)
          listener.note(fmt::format("{} is left out: it would run on {}", name, engine.description()));
        continue;
      }
      runs.push_back(runner.time(name, engine));
      if (in_full) runner.trace(options, runs.back());
      listener.note(fmt::format("{}: {:.3g} ms a frame", runs.back().name(), runs.back().pace.frame_ms));
    }
  }
  return runs;
}

std::pair<std::string, std::vector<std::string>> parse_sweep(const std::string& text) {
  const std::size_t equals = text.find('=');
  std::vector<std::string> values;
  std::istringstream list(equals == std::string::npos ? "" : text.substr(equals + 1));
  for (std::string value; std::getline(list, value, ',');) values.push_back(value);
  if (values.empty())
    throw UsageError(fmt::format("sweep is '{}', but must be like particles=50,100,200", text));
  const std::string name = text.substr(0, equals);
  return {name.starts_with("--") ? name.substr(2) : name, values};
}

}  // namespace

const ProfileRun& Comparison::automatic() const {
  return *std::ranges::find(runs, "auto", &ProfileRun::placement);
}

Parameters ProfileOptions::parameters() {
  constexpr auto optional = Parameter::Role::optional_file;
  return {option::file("out", out, optional, "DIR",
                       "for report.html, trace.json, graph.dot and profile.json; default profile"),
          option::text("sweep", sweep, optional, "NAME=A,B,C",
                       "also time the job at each of these values of one option"),
          option::number("seconds", seconds, 0.001, 600, "s", "to time each run for")};
}

std::string ProfileOptions::job_ending() const {
  constexpr std::array endings{".csv", ".trc", ".bvh",  ".c3d", ".flo", ".ply", ".npy",
                               ".pfm", ".txt", ".json", ".mp4", ".mov", ".mkv"};
  std::error_code ignored;
  const bool is_result = std::ranges::count(endings, io::ending_of(out)) > 0 || io::has_image_ending(out);
  return is_result && !std::filesystem::is_directory(out, ignored) ? io::ending_of(out) : "";
}

Comparison compare_placements(const jobs::JobRequest& request, const ProfileOptions& options,
                              jobs::JobListener& listener) {
  Comparison comparison{.job = request.job};
  std::vector<jobs::JobRequest> requests{request};
  if (!options.sweep.empty()) {
    const auto [name, values] = parse_sweep(options.sweep);
    const auto [job, shared] = request.prepare();
    if (std::ranges::any_of(jobs::named_inputs(job->parameters()), io::is_pipe))
      throw UsageError("a sweep runs the job several times, so its input cannot be a pipe");
    comparison.swept = name;
    requests.assign(values.size(), request);
    for (std::size_t i = 0; i < values.size(); ++i) {
      requests[i].given[name] = {values[i]};
      std::ignore = requests[i].prepare();  // A wrong value is refused before anything is timed.
      comparison.sweep.push_back({values[i], {}});
    }
  }

  std::optional<Engine> keeps_devices_open;
  for (std::size_t i = 0; i < requests.size(); ++i) {
    if (!comparison.sweep.empty())
      listener.note(fmt::format("{} {}", comparison.swept, comparison.sweep[i].value));
    const RecordedJob job = record_job(requests[i], options.job_ending(), listener);
    EngineOptions asked = requests[i].prepare().second.engine_options();
    asked.warn = [&listener](const std::string& text) { listener.warn(text); };
    asked.placement = Placement::device;
    keeps_devices_open = Engine(asked);
    comparison.runs = run_placements({*job.recording, options.seconds, listener}, asked,
                                     i + 1 == requests.size(), listener);
    comparison.job_frames = job.frames;
    comparison.job_seconds = job.seconds;
    comparison.replayed_frames = job.recording->frame_count();
    if (!comparison.sweep.empty())
      std::ranges::copy_if(comparison.runs, std::back_inserter(comparison.sweep[i].runs),
                           &ProfileRun::overlap);
  }
  return comparison;
}

}  // namespace marey::tools
