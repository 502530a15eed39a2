// A pipeline's report: where each task runs and why, its times, and its transfers.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "scheduler/runtime/supervisor.hpp"

namespace marey::detail {
namespace {

/// A pipeline's placement and failures at one moment.
struct PipelineStatus {
  std::shared_ptr<const Deployment> deployment;
  std::vector<std::string> rule_reasons;  ///< By task.
  std::map<Site, std::string> failures;
  std::vector<Site> working_devices;
  int in_flight;
  int trials;
  int moves;
  std::int64_t frames;
};

/// How much of a task each site does, over all lanes.
using Shares = std::map<Site, double>;

Shares shares_of(const Work& work, const Deployment& deployment, int task) {
  Shares shares;
  for (std::size_t lane = 0; lane < deployment.layout().size(); ++lane) {
    for (const Part part : deployment.layout()[lane][task])
      shares[part.site] += deployment.share_of_frames(lane) * share_of(work.graph.tasks[task], part);
  }
  return shares;
}

std::string name_sites(const Machine& machine, const Shares& shares, bool by_frame) {
  if (shares.size() == 1) return machine.traits[shares.begin()->first].name;
  std::vector<std::string> names;
  for (const auto& [site, share] : shares)
    names.push_back(fmt::format("{} {:.0f}%", machine.traits[site].name, 100 * share));
  return fmt::format("{}, by {}", fmt::join(names, ", "), by_frame ? "frame" : "range");
}

std::string reason_for(const Machine& machine, const Work& work, const Costs& costs,
                       const PipelineStatus& status, const std::vector<int>& tasks) {
  const int first = tasks.front();
  const std::string& by_rule = status.rule_reasons[first];
  if (!work.graph.tasks[first].on_device || work.fixed_place(first) == Place::host) return by_rule;
  if (!machine.why_no_device.empty() && !machine.devices.empty() && work.graph.tasks[first].on_host &&
      !work.fixed_place(first))
    return machine.why_no_device;
  if (status.working_devices.empty())
    return status.failures.empty() ? by_rule : "the device failed: " + status.failures.begin()->second;
  const Layout& layout = status.deployment->layout();
  if (machine.options.placement != Placement::automatic || work.fixed_place(first) ||
      !costs.is_measured(first, layout.front()[first].front().site)) {
    return by_rule;
  }
  const std::string by_cost =
      Planner(work, costs, status.working_devices, status.in_flight).explain(layout, tasks);
  return status.trials == 0 ? by_rule + "; " + by_cost : by_cost;
}

std::vector<Place> possible_places(const Work& work, int task) {
  const TaskNode& node = work.graph.tasks[task];
  std::vector<Place> places;
  if (node.on_host) places.push_back(Place::host);
  if (node.on_device && !work.is_unfit[task]) places.push_back(Place::device);
  if (places.size() == 2 && work.can_split(task)) places.push_back(Place::split);
  return places;
}

void add_transfers(const Work& work, const Deployment& deployment, const Timings& timings,
                   const std::vector<int>& row_of_task, PipelineReport& report) {
  for (std::size_t lane = 0; lane < deployment.layout().size(); ++lane) {
    const Executor& executor = deployment.lane(lane);
    report.device_memory_bytes += executor.device_bytes();
    const auto add = [&](Activity direction, int task, std::size_t frame_bytes) {
      const auto bytes = static_cast<std::size_t>(
          std::llround(deployment.share_of_frames(lane) * static_cast<double>(frame_bytes)));
      TaskReport& row = report.tasks[row_of_task[task]];
      (direction == Activity::upload ? row.upload_bytes : row.download_bytes) += bytes;
      (direction == Activity::upload ? report.upload_bytes : report.download_bytes) += bytes;
    };
    for (const Step& step : executor.schedule().steps) {
      if (step.value < 0 || executor.storage().came_on_device(step.value)) continue;
      const std::int64_t frames = std::max<std::int64_t>(report.frames, 1);
      const std::int64_t moved = frames - std::min(timings.spared_uploads(step.value), frames);
      add(step.activity, step.for_task, step.bytes * moved / frames);
    }
    for (const int input : work.inputs) {
      const int reader = executor.schedule().residences[input].host_reader;
      if (reader >= 0 && executor.storage().came_on_device(input))
        add(Activity::download, reader, work.graph.values[input].bytes);
    }
  }
}

void add_inputs(const Work& work, const std::vector<int>& row_of_task, PipelineReport& report) {
  for (const int task : work.tasks) {
    auto& inputs = report.tasks[row_of_task[task]].inputs;
    for (const int port : work.graph.tasks[task].inputs()) {
      const auto [value, lag] = work.source_of(port);
      const int writer = work.writer_of(value);
      if (writer < 0 && work.graph.values[value].origin != Origin::input) continue;
      const TaskReport::Input input{writer < 0 ? -1 : row_of_task[writer], work.graph.values[value].name,
                                    lag > 0};
      if (std::ranges::count(inputs, input) == 0) inputs.push_back(input);
    }
  }
}

PipelineReport make_report(const Machine& machine, const Work& work, const Timings& timings,
                           const PipelineStatus& status) {
  const Deployment& deployment = *status.deployment;
  PipelineReport report{.trials = status.trials, .moves = status.moves, .frames = status.frames};
  std::map<std::pair<std::string, std::string>, int> rows;
  std::vector<int> row_of_task(work.graph.tasks.size());
  std::vector<std::vector<int>> tasks_of_row;

  for (const int task : work.tasks) {
    const TaskNode& node = work.graph.tasks[task];
    const Shares shares = shares_of(work, deployment, task);
    const std::string sites = name_sites(machine, shares, deployment.layout().size() > 1);
    const auto [entry, is_new] = rows.try_emplace({node.name, sites}, static_cast<int>(rows.size()));
    if (is_new) {
      const Place placed = shares.size() > 1            ? Place::split
                           : shares.contains(host_site) ? Place::host
                                                        : Place::device;
      report.tasks.push_back({.name = node.name,
                              .placed = placed,
                              .device = sites,
                              .possible_places = possible_places(work, task)});
      tasks_of_row.emplace_back();
    }
    row_of_task[task] = entry->second;
    tasks_of_row[entry->second].push_back(task);

    TaskReport& row = report.tasks[entry->second];
    row.dop = std::max(row.dop, node.dop);
    ++row.calls;
    std::erase_if(row.possible_places, [own = possible_places(work, task)](Place place) {
      return std::ranges::count(own, place) == 0;
    });
    row.knobs.merge(timings.knobs(task));
    for (const auto& [site, share] : shares) {
      const Timings::MeanTimes times = timings.mean_times(task, site);
      row.ms += share * times.measured_us / 1e3;
      row.predicted_ms += share * times.predicted_us / 1e3;
    }
  }

  const Costs costs = timings.costs();
  for (std::size_t row = 0; row < report.tasks.size(); ++row) {
    std::string& reason = report.tasks[row].reason =
        reason_for(machine, work, costs, status, tasks_of_row[row]);
    if (status.working_devices.empty()) continue;
    for (const auto& [site, failure] : status.failures) reason += "; a device failed: " + failure;
  }
  add_transfers(work, deployment, timings, row_of_task, report);
  add_inputs(work, row_of_task, report);
  for (int task = 0; task < std::ssize(work.graph.tasks); ++task) {
    if (!std::ranges::binary_search(work.tasks, task))
      report.unused_tasks.push_back(work.graph.tasks[task].name);
  }
  return report;
}

}  // namespace

PipelineReport Supervisor::report() const {
  std::unique_lock lock(mutex_);
  PipelineStatus status{current_,          reasons_, failures_, working_devices(),
                        caller_in_flight_, trials_,  moves_,    counters_.frames};
  for (const auto& [task, reason] : unfit_reasons_) status.rule_reasons[task] = reason;
  lock.unlock();
  PipelineReport report = make_report(*machine_, work_, timings_, status);
  report.device_memory_bytes += callers_queue_.pooled_bytes();
  return report;
}

}  // namespace marey::detail
