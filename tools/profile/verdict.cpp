#include "tools/profile/verdict.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "io/text.hpp"
#include "tools/profile/best_placement.hpp"

namespace marey::tools {
namespace {

using io::time_text;

bool is_transfer(Activity activity) { return activity == Activity::upload || activity == Activity::download; }

/// Such as "--preset, --threshold".
std::string options_where(const jobs::JobRequest& request,
                          const std::function<bool(const Parameter&)>& holds) {
  const auto [job, shared] = request.prepare();
  std::vector<std::string> names;
  for (const Parameter& row : job->parameters()) {
    if (holds(row)) names.push_back("--" + row.name);
  }
  return fmt::to_string(fmt::join(names, ", "));
}

std::string advice_on_settings(const Comparison& comparison) {
  const std::string main = options_where(comparison.request, [](const Parameter& row) {
    return row.role == Parameter::Role::setting && row.group.empty() && !row.has(Parameter::output);
  });
  return main.empty()
             ? "give it smaller frames"
             : fmt::format("give it smaller frames or cheaper settings; --sweep shows what each of {} costs",
                           main);
}

Verdict decoding_limits(const Comparison& comparison) {
  if (!can_repeat(comparison.request)) {
    return {"decoding", "",
            "Its input limits this job: it waits for the pipe or the camera, or for decoding.",
            "No placement can mend that. To time the job at its full speed, profile a file."};
  }
  return {"decoding", "", "Decoding limits this job.",
          "No placement can mend that. Give it more cores, or footage that is smaller or cheaper to decode."};
}

Verdict writing_limits(const Comparison& comparison) {
  const bool is_overlay = comparison.whole.longest_writing == "write overlay";
  const std::string extras = options_where(comparison.request, [](const Parameter& row) {
    const bool is_switch = std::holds_alternative<bool>(row.get());
    return row.has(Parameter::output) && !row.has(Parameter::main_output) &&
           (is_switch ? std::get<bool>(row.get()) : row.has(Parameter::path) && !row.words().empty());
  });
  return {"writing", "",
          is_overlay ? "Writing the overlay limits this job." : "Writing its results limits this job.",
          is_overlay ? "Leave out --overlay where you need no video."
          : extras.empty()
              ? "Write fewer frames, or to a faster disk. In C++ and Python, results can stay in memory."
              : fmt::format("Leave out {} where you do not need those files.", extras)};
}

Verdict transfer_limits(const Comparison& comparison, const std::string& name) {
  const CriticalPath::Link& link = comparison.path.links.at(name);
  return {"transfer", name,
          fmt::format("The transfer '{}' limits this job: {} take {}.", name, io::bytes_text(link.bytes),
                      time_text(link.ms)),
          comparison.given.options.overlap
              ? "Run `marey tune`, which finds the device's fastest route, or ask for fewer outputs."
              : "Leave out --no-overlap, so that transfers hide behind the kernels."};
}

Verdict launches_limit(const Comparison& comparison) {
  const CriticalPath& path = comparison.path;
  return {
      "launches", "",
      fmt::format("Launches limit this job: starting its {:.0f} kernels takes {:.0f}% of the critical path.",
                  path.launches, 100 * path.gaps_ms / path.total_ms()),
      "The device has room, so larger frames cost little more. To go faster, lower the settings that add "
      "steps, such as levels or layers."};
}

Verdict task_limits(const Comparison& comparison, const std::string& name) {
  const CriticalPath::Link& link = comparison.path.links.at(name);
  const bool is_on_host = link.activity == Activity::host;
  return {"task", name,
          fmt::format(
              "The task '{}' limits this job most: on the {} it takes {}, {:.0f}% of the critical path.",
              name, is_on_host ? "host" : "device", time_text(link.ms), 100 * comparison.path.share_of(name)),
          fmt::format("No other placement is clearly faster. {}, or {}.",
                      is_on_host ? "Use more cores or a faster GPU" : "Run `marey tune` for faster kernels",
                      advice_on_settings(comparison))};
}

/// With overlap, transfers hide behind other frames' kernels until their queue is the busiest.
Verdict engine_limits(const Comparison& comparison) {
  const CriticalPath& path = comparison.path;
  std::map<Activity, double> loads_ms{{Activity::compute, path.gaps_ms}};
  for (const auto& [name, link] : path.links) loads_ms[link.activity] += link.ms;
  const Activity busiest =
      std::ranges::max_element(loads_ms, {}, [](const auto& load) { return load.second; })->first;

  std::string longest;
  double longest_ms = -1;
  for (const auto& [name, link] : path.links) {
    const bool counts = !comparison.given.options.overlap ||
                        (is_transfer(busiest) ? link.activity == busiest : !is_transfer(link.activity));
    if (counts && link.ms > longest_ms) std::tie(longest, longest_ms) = std::tie(name, link.ms);
  }
  if (longest.empty()) return launches_limit(comparison);
  const bool is_moving = is_transfer(path.links.at(longest).activity);
  const bool is_queue_full = is_moving && comparison.given.options.overlap;
  if (path.launches > 0 && path.gaps_ms > longest_ms && !is_queue_full) return launches_limit(comparison);
  return is_moving ? transfer_limits(comparison, longest) : task_limits(comparison, longest);
}

std::string describe_stages(const Comparison& comparison) {
  const WholeRun& whole = comparison.whole;
  std::string text = fmt::format(
      " A frame takes {} from file to file. By themselves, decoding takes {}, the engine {} and writing {}.",
      time_text(whole.frame_ms), time_text(comparison.decoding_ms), time_text(comparison.given.pace.frame_ms),
      time_text(whole.writing_ms));
  const double rest_ms =
      whole.frame_ms - comparison.decoding_ms - comparison.given.pace.frame_ms - whole.writing_ms;
  if (3 * rest_ms > whole.frame_ms) {
    text += fmt::format(
        " The other {} go to the job's own steps between those, and to setting up; the timeline of the whole "
        "job shows where.",
        time_text(rest_ms));
  }
  const double start_ms = 1e3 * whole.seconds - whole.frame_ms * static_cast<double>(whole.frames);
  if (2 * start_ms > 1e3 * whole.seconds)
    text += fmt::format(" A run this short spends more on its start, {}, than on its frames.",
                        time_text(start_ms));
  return text;
}

}  // namespace

Verdict verdict_on(const Comparison& comparison, const Path& settings) {
  const WholeRun& whole = comparison.whole;
  const double longest_ms =
      std::max({comparison.decoding_ms, comparison.given.pace.frame_ms, whole.writing_ms});
  Verdict verdict = comparison.decoding_ms == longest_ms ? decoding_limits(comparison)
                    : whole.writing_ms == longest_ms     ? writing_limits(comparison)
                                                         : engine_limits(comparison);
  verdict.finding += describe_stages(comparison);

  const BestPlacement& best = comparison.best;
  const double best_ms = best.check ? best.check->frame_ms : best.replay.pace.frame_ms;
  const double given_ms = best.check ? whole.frame_ms : comparison.given.pace.frame_ms;
  const bool is_engine_faster = clear_gain * best.replay.pace.frame_ms < comparison.given.pace.frame_ms;
  const bool is_as_given = end_up_alike(comparison.given, best.replay);
  if (!is_as_given && is_engine_faster && clear_gain * best_ms < given_ms) {
    verdict.advice = fmt::format("Add --config {}: it is {:.1f} times as fast.", io::shell_word(settings),
                                 given_ms / best_ms);
  }
  const std::string timed =
      fmt::format("{} with that file, a frame takes {}", best.check ? "Run" : "Replayed", time_text(best_ms));
  verdict.check = is_as_given ? fmt::format("The job has the best placement already, and {} keeps it. {}.",
                                            settings.string(), timed)
                              : fmt::format("The best placement is in {}. {}, against {} as given.",
                                            settings.string(), timed, time_text(given_ms));
  return verdict;
}

}  // namespace marey::tools
