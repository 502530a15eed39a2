#include "tools/profile/comparison.hpp"

#include <fmt/format.h>

#include <sstream>

#include "io/image_files.hpp"
#include "io/text.hpp"
#include "tools/profile/best_placement.hpp"

namespace marey::tools {
namespace {

EngineOptions placed_by(Placement placement, EngineOptions options) {
  options.placement = placement;
  return options;
}

EngineOptions one_at_a_time(EngineOptions options) {
  options.overlap = false;
  return options;
}

std::vector<ProfileRun> run_placements(Replayer& replayer, const EngineOptions& asked, bool in_full,
                                       jobs::JobListener& listener) {
  const std::vector<std::pair<std::string, EngineOptions>> placements{
      {"serial", {.placement = Placement::host, .threads = 1}},
      {"tbb", {.placement = Placement::host, .threads = asked.threads}},
      {"dop", placed_by(Placement::dop, asked)},
      {"device", placed_by(Placement::device, asked)},
      {"auto", placed_by(Placement::automatic, asked)}};
  std::vector<ProfileRun> runs;
  for (auto [name, options] : placements) {
    if (const Engine engine = replayer.engine_for(options);
        !engine.device() && (name == "dop" || name == "device")) {
      if (in_full)
        listener.note(fmt::format("{} is left out: it would run on {}", name, engine.description()));
      continue;
    }
    for (const bool overlap : {true, false}) {
      if (!overlap && !in_full) continue;
      options.overlap = overlap;
      runs.push_back(in_full ? replayer.time_and_trace(name, options) : replayer.time(name, options));
      listener.note(
          fmt::format("{}: {} a frame", runs.back().name(), io::time_text(runs.back().pace.frame_ms)));
    }
  }
  return runs;
}

/// The devices that were asked for, or else every GPU.
std::vector<SiteTimes> time_sites(Replayer& replayer, const EngineOptions& asked) {
  std::vector<SiteTimes> sites{{"host", {.placement = Placement::host, .threads = asked.threads}}};
  EngineOptions options{.devices = asked.devices, .placement = Placement::device, .threads = asked.threads};
  EngineOptions on_all = options;
  if (asked.devices == EngineOptions().devices) on_all.devices = {"all"};
  const std::vector<DeviceInfo> devices = replayer.engine_for(on_all).devices();
  for (const DeviceInfo& device : devices) {
    if (devices.size() > 1) options.devices = {std::to_string(device.index)};
    sites.push_back(
        {devices.size() > 1 ? fmt::format("{} ({})", device.name, device.index) : device.name, options});
  }
  for (SiteTimes& site : sites) {
    site.tasks = task_times(replayer.time_and_trace(site.name, one_at_a_time(site.options)).traces,
                            &site == &sites.front() ? Activity::host : Activity::compute);
  }
  return sites;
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
                       "for report.html, best.toml and the other files; default profile"),
          option::text("sweep", sweep, optional, "NAME=A,B,C",
                       "also time the job at each of these values of one option"),
          option::file("compare", compare, optional, "PROFILE",
                       "an earlier profile's folder, report.html or profile.json, to set beside this one"),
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
  Comparison comparison;
  std::vector<jobs::JobRequest> requests{request};
  if (!options.sweep.empty()) {
    const auto [name, values] = parse_sweep(options.sweep);
    if (!can_repeat(request))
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
    const EngineOptions asked = requests[i].prepare().second.engine_options();
    Replayer replayer(job, options.seconds, listener);
    keeps_devices_open = replayer.engine_for(placed_by(Placement::device, asked));
    const bool is_last = i + 1 == requests.size();
    comparison.runs = run_placements(replayer, asked, is_last, listener);
    for (const ProfileRun& run : comparison.runs) {
      if (!comparison.sweep.empty() && run.options.overlap) comparison.sweep[i].runs.push_back(run);
    }
    if (!is_last) continue;

    comparison.request = requests[i];
    comparison.replayed_frames = job.pipelines.back().recording->frame_count();
    comparison.sites = time_sites(replayer, asked);
    comparison.given = replayer.time_and_trace("as given", job.run.engine);
    comparison.path = critical_path(replayer.time_and_trace("as given", one_at_a_time(job.run.engine)));

    // The first run has also built and checked kernels, and held on to its frames.
    listener.note("running the whole job again, as given and with the best placements");
    const Repeater repeater{options.job_ending(), listener,
                            std::ranges::any_of(job.pipelines, &RecordedPipeline::is_first_pass)};
    const bool repeats = can_repeat(request);
    comparison.whole = repeats ? repeater.run(requests[i]) : job.run;
    comparison.decoding_ms = (repeats ? repeater.time_decoding(requests[i], job.run.engine) : std::nullopt)
                                 .value_or(comparison.whole.reading_ms);
    comparison.best = find_best_placement(comparison, replayer, repeater, listener);
  }
  return comparison;
}

}  // namespace marey::tools
