#include "tools/profile/best_placement.hpp"

#include <fmt/format.h>

#include "io/outputs.hpp"
#include "io/temporary_folder.hpp"
#include "jobs/report.hpp"
#include "jobs/settings_file.hpp"

namespace marey::tools {
namespace {

bool uses_a_device(const PipelineReport& report) {
  return std::ranges::any_of(report.tasks, [](const TaskReport& task) { return task.placed != Place::host; });
}

/// Everything on the devices, but for the tasks that `place_of` puts elsewhere.
EngineOptions pinned(EngineOptions options, const PipelineReport& report,
                     const std::function<Place(const TaskReport&)>& place_of) {
  options.placement = Placement::device;
  for (const TaskReport& task : report.tasks) {
    const Place place = place_of(task);
    if (place != Place::device && task.possible_places.size() > 1 &&
        std::ranges::count(task.possible_places, place) > 0)
      options.pins.try_emplace(task.name, place);
  }
  return options;
}

/// Two that the fixed rules do not give: where `auto` has settled, and each task where it is fastest by
/// itself.
std::vector<EngineOptions> mixed_placements(const Comparison& comparison, const EngineOptions& asked) {
  if (comparison.sites.size() < 2) return {};
  const PipelineReport& settled = comparison.automatic().report;
  const SiteTimes& host = comparison.sites[0];
  const SiteTimes& device = comparison.sites[1];
  std::vector<EngineOptions> mixed{pinned(device.options, settled, [&](const TaskReport& task) {
    const bool has_both = host.tasks.contains(task.name) && device.tasks.contains(task.name);
    return has_both && host.tasks.at(task.name).median_ms < device.tasks.at(task.name).median_ms
               ? Place::host
               : Place::device;
  })};
  if (uses_a_device(settled)) mixed.push_back(pinned(asked, settled, &TaskReport::placed));
  return mixed;
}

/// The fastest first, and no two that put the tasks alike.
std::vector<ProfileRun> ranked_candidates(const Comparison& comparison, const Replayer& replayer) {
  const EngineOptions asked = comparison.request.prepare().second.engine_options();
  std::vector<ProfileRun> all;
  const auto add = [&](ProfileRun run) {
    const auto is_like_it = [&](const ProfileRun& other) { return end_up_alike(run, other); };
    if (std::ranges::none_of(all, is_like_it)) all.push_back(std::move(run));
  };
  for (const ProfileRun& run : comparison.runs) {
    if (run.options.overlap == asked.overlap && run.placement != "serial" && run.placement != "auto")
      add(run);
  }
  std::vector<EngineOptions> further = mixed_placements(comparison, asked);
  for (const SiteTimes& site : comparison.sites) further.push_back(site.options);
  for (EngineOptions& options : further) {
    options.overlap = asked.overlap;
    const auto is_timed = [&](const ProfileRun& run) { return place_alike(run.options, options); };
    if (std::ranges::none_of(comparison.runs, is_timed)) add(replayer.time("pinned", options));
  }
  // A fixed placement gives the same bytes in every run, so `auto` stands only for what no pins can say.
  for (const ProfileRun& run : comparison.runs) {
    if (run.options.overlap == asked.overlap && run.placement == "auto") add(run);
  }

  const auto frame_ms = [](const ProfileRun& run) { return run.pace.frame_ms; };
  std::ranges::stable_sort(all, {}, frame_ms);
  const double close_ms = 1.25 * all.front().pace.frame_ms;
  for (ProfileRun& run : all) {
    if (all.size() > 1 && run.pace.frame_ms < close_ms)
      run.pace.frame_ms = (run.pace.frame_ms + replayer.time(run.placement, run.options).pace.frame_ms) / 2;
  }
  std::ranges::stable_sort(all, {}, frame_ms);
  return all;
}

/// With the job's settings that are not the defaults, since a run takes only one file.
std::string settings_for(const Comparison& comparison, const ProfileRun& run, const Replayer& replayer) {
  const jobs::JobRequest& request = comparison.request;
  auto [job, options] = request.prepare();
  options.placement = run.options.placement;
  options.pins.clear();
  options.devices.clear();
  if (uses_a_device(run.report)) {
    for (const auto& [task, place] : run.options.pins)
      options.pins.push_back(task + "=" + jobs::place_names.at(static_cast<std::size_t>(place)));
    const std::vector<DeviceInfo> all = list_devices().devices;
    for (const DeviceInfo& device : replayer.engine_for(run.options).devices())
      options.devices.push_back(jobs::device_word(device, all));
  } else {
    options.placement = Placement::host;
  }

  auto [usual_job, usual_options] = jobs::JobRequest{request.job}.prepare();
  const Parameters usual = jobs::all_parameters(*usual_job, usual_options);
  Parameters changed = jobs::all_parameters(*job, options);
  std::erase_if(changed, [&](const Parameter& row) {
    return row.get() == jobs::find_parameter(usual, row.name, request.job).get();
  });
  return jobs::settings_as_toml(changed);
}

/// The same job, with all that a settings file can hold taken from this one.
jobs::JobRequest configured(const Comparison& comparison, const Path& settings) {
  jobs::JobRequest request = comparison.request;
  auto [job, options] = request.prepare();
  for (const Parameter& row : jobs::all_parameters(*job, options)) {
    if (jobs::is_kept_in_settings(row)) request.given.erase(row.name);
  }
  request.config = settings;
  return request;
}

void warn_of_misplaced_tasks(const BestPlacement& best, jobs::JobListener& listener) {
  if (!best.check || best.replay.options.placement == Placement::automatic) return;
  for (const TaskReport& task : best.replay.report.tasks) {
    const bool is_on_host = best.check->host_tasks.contains(task.name);
    const bool is_on_device = best.check->device_tasks.contains(task.name);
    if (is_on_host == is_on_device || task.placed == (is_on_host ? Place::host : Place::device)) continue;
    listener.warn(fmt::format("with the best settings, '{}' ran on the {}, and not where they put it",
                              task.name, is_on_host ? "host" : "device"));
  }
}

}  // namespace

bool end_up_alike(const ProfileRun& a, const ProfileRun& b) {
  return std::ranges::equal(a.report.tasks, b.report.tasks, {}, &TaskReport::device, &TaskReport::device);
}

BestPlacement find_best_placement(const Comparison& so_far, const Replayer& replayer,
                                  const Repeater& repeater, jobs::JobListener& listener) {
  const io::TemporaryFolder folder;
  const auto checked = [&](const ProfileRun& run) {
    BestPlacement best{run, settings_for(so_far, run, replayer)};
    io::write_file(folder / "best.toml", best.settings);
    const jobs::JobRequest request = configured(so_far, folder / "best.toml");
    if (can_repeat(request)) {
      best.check = repeater.run(request);
    } else {
      best.replay = replayer.time(run.placement, request.prepare().second.engine_options());
    }
    return best;
  };

  const std::vector<ProfileRun> ranked = ranked_candidates(so_far, replayer);
  BestPlacement best = checked(ranked.front());
  const auto challenge = [&](const ProfileRun& rival) {
    BestPlacement other = checked(rival);
    if (clear_gain * other.check->frame_ms < best.check->frame_ms) best = std::move(other);
  };
  if (best.check && ranked.size() > 1 && ranked[1].pace.frame_ms < best.check->frame_ms) challenge(ranked[1]);
  if (best.check && clear_gain * so_far.whole.frame_ms < best.check->frame_ms &&
      !end_up_alike(so_far.given, best.replay))
    challenge(so_far.given);
  warn_of_misplaced_tasks(best, listener);
  return best;
}

}  // namespace marey::tools
