#include "scheduler/runtime/placement.hpp"

#include <fmt/core.h>

namespace marey::detail {
namespace {

std::optional<Place> pin_of(const TaskNode& task, const EngineOptions& options) {
  for (const auto& [name, place] : options.pins) {
    if (pin_names_task(name, task.name)) return place;
  }
  return std::nullopt;
}

Decision decide(const TaskNode& task, const EngineOptions& options, bool has_device) {
  if (const auto pin = pin_of(task, options)) {
    if (pin == Place::device && !task.on_device) {
      throw UsageError(
          fmt::format("cannot pin '{}' to the device: it is serial, and has no device body", task.name));
    }
    if (pin == Place::device && !has_device) {
      throw Error(fmt::format("cannot pin '{}' to the device: no OpenCL device is in use", task.name));
    }
    return {*pin, "pinned"};
  }
  if (options.placement == Placement::host) return {Place::host, "placement is host"};
  if (!has_device) return {Place::host, "no device is in use"};
  if (!task.on_device) return {Place::host, "serial: it has no device body"};
  if (options.placement == Placement::device) return {Place::device, "placement is device"};
  const bool wide = task.dop >= least_device_dop;
  return {wide ? Place::device : Place::host,
          fmt::format("its degree of parallelism is {} {}", wide ? "at least" : "under", least_device_dop)};
}

/// Moves to the device each narrow task that lies on a path from one device task to another, in this
/// frame or through state. One slow work-group costs less than leaving the device and coming back.
void avoid_round_trips(const GraphNodes& graph, const std::vector<bool>& live, const EngineOptions& options,
                       std::vector<Decision>& decisions) {
  const std::size_t count = graph.tasks.size();
  std::vector<bool> movable(count);
  std::vector<bool> after_device(count);
  for (std::size_t task = 0; task < count; ++task) {
    after_device[task] = live[task] && decisions[task].place == Place::device;
    movable[task] = live[task] && !after_device[task] && graph.tasks[task].on_device &&
                    !pin_of(graph.tasks[task], options);
  }
  std::vector<bool> before_device = after_device;

  const auto writer = [&](int value) {
    if (graph.values[value].origin == Origin::state) value = graph.values[value].source;
    return value >= 0 && graph.values[value].origin == Origin::task ? graph.values[value].source : -1;
  };
  for (bool grew = true; grew;) {
    grew = false;
    const auto spread = [&](std::vector<bool>& reached, std::size_t from, std::size_t to) {
      if (reached[from] && movable[to] && !reached[to]) reached[to] = grew = true;
    };
    for (std::size_t reader = 0; reader < count; ++reader) {
      for (const int input : graph.tasks[reader].inputs()) {
        if (writer(input) < 0) continue;
        spread(after_device, writer(input), reader);
        spread(before_device, reader, writer(input));
      }
    }
  }
  for (std::size_t task = 0; task < count; ++task) {
    if (movable[task] && after_device[task] && before_device[task]) {
      decisions[task] = {Place::device, "narrow, but between device tasks: this saves a round trip"};
    }
  }
}

}  // namespace

std::vector<Decision> place_tasks(const GraphNodes& graph, const std::vector<bool>& live,
                                  const EngineOptions& options, bool has_device) {
  std::vector<Decision> decisions;
  decisions.reserve(graph.tasks.size());
  for (const TaskNode& task : graph.tasks) decisions.push_back(decide(task, options, has_device));
  if (options.placement == Placement::automatic) avoid_round_trips(graph, live, options, decisions);
  return decisions;
}

}  // namespace marey::detail
