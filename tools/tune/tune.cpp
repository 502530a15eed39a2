#include "tools/tune/tune.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "io/outputs.hpp"
#include "scheduler/profiles.hpp"
#include "tools/profile/record.hpp"
#include "tools/tune/samples.hpp"
#include "tools/tune/search.hpp"

namespace marey::tools {
namespace {

void tune_device(const DeviceInfo& device, const TuneOptions& options, jobs::JobListener& listener) {
  const Path path = options.out.empty() ? tuning_path(device) : Path(options.out);
  if (path.empty())
    throw Error("there is no cache folder for the profile: set HOME or XDG_CACHE_HOME, or give --out");
  io::TextOutput file(path);
  listener.note(fmt::format("tuning {} ({})", device.name, device.platform));
  check_device(device);

  // Start from the stored profile, so that its choices for the jobs that are not tuned now are kept.
  TuningSearch search({.devices = {std::to_string(device.index)}}, find_tuning(device), listener);
  search.measure_costs();
  Samples samples(device.type == DeviceType::cpu);
  bool has_route = false, has_queues = false;
  for (const std::string& job : options.jobs.empty() ? Samples::job_names() : options.jobs) {
    for (jobs::JobRequest request : samples.requests_for(job)) {
      request.given["device"] = {device.type == DeviceType::cpu ? "none" : std::to_string(device.index)};
      const RecordedJob recorded = record_job(request, "", listener);
      if (!std::exchange(has_route, true)) search.choose_route(*recorded.pipelines.back().recording);
      search.choose_knobs(*recorded.pipelines.back().recording);
      if (job == "motion" && !std::exchange(has_queues, true))
        search.choose_queues(*recorded.pipelines.back().recording);
    }
  }
  file.write(tuning_text(device, search.best()));
  file.close_and_publish();
  listener.say(fmt::format("the profile of {} is in {}\n", device.name, path.string()));
}

}  // namespace

Parameters TuneOptions::parameters() {
  constexpr auto optional = Parameter::Role::optional_file;
  return {option::text("device", devices, optional, "DEVICE",
                       "as for a job; default all GPUs, or else all other devices"),
          option::text("jobs", jobs, optional, "JOB...",
                       fmt::format("tune only for some of {}", fmt::join(Samples::job_names(), ", "))),
          option::file("out", out, optional, "F.json", "write the profile here, and not into the cache")};
}

void tune_devices(const TuneOptions& options, jobs::JobListener& listener) {
  for (const std::string& job : options.jobs) {
    if (std::ranges::count(Samples::job_names(), job) == 0)
      throw UsageError(
          fmt::format("jobs has '{}', but takes {}", job, fmt::join(Samples::job_names(), ", ")));
  }
  const Engine engine({.devices = options.devices.empty() ? std::vector<std::string>{"all"} : options.devices,
                       .placement = Placement::device,
                       .falls_back = false});
  if (!engine.device()) throw Error("there is no device to tune; jobs run on " + engine.description());
  if (!options.out.empty() && engine.devices().size() > 1)
    throw UsageError("--out holds one profile, so name one device with --device");
  for (const DeviceInfo& device : engine.devices()) tune_device(device, options, listener);
}

}  // namespace marey::tools
