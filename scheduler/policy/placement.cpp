#include "scheduler/policy/placement.hpp"

#include <fmt/format.h>

namespace marey::detail {
namespace {

struct Decision {
  Place place = Place::host;
  std::string reason;
};

Decision decide(const TaskNode& task, std::optional<Place> pin, Placement placement, bool has_device) {
  if (pin && (has_device || pin == Place::host)) return {*pin, "pinned"};
  if (!task.on_host) return {Place::device, "it has no host body"};
  if (placement == Placement::host && !pin) return {Place::host, "placement is host"};
  if (!has_device) return {Place::host, "no device is in use"};
  if (!task.on_device) return {Place::host, "serial: it has no device body"};
  if (placement == Placement::device) return {Place::device, "placement is device"};
  const bool wide = task.dop >= min_device_dop;
  return {wide ? Place::device : Place::host,
          fmt::format("its degree of parallelism is {} {}", wide ? "at least" : "under", min_device_dop)};
}

/// Moves to the device each narrow task that lies on a path from one device task to another, in this
/// frame or through state. One slow work-group costs less than leaving the device and coming back.
void avoid_round_trips(const Work& work, std::vector<Decision>& decisions) {
  std::vector<bool> movable(decisions.size());
  std::vector<bool> after_device(decisions.size());
  for (const int task : work.tasks) {
    after_device[task] = decisions[task].place == Place::device;
    movable[task] = !after_device[task] && work.graph.tasks[task].on_device && !work.fixed_place(task);
  }
  std::vector<bool> before_device = after_device;

  for (bool grew = true; grew;) {
    grew = false;
    const auto spread = [&](std::vector<bool>& reached, int from, int to) {
      if (reached[from] && movable[to] && !reached[to]) reached[to] = grew = true;
    };
    for (const int reader : work.tasks) {
      for (const int input : work.graph.tasks[reader].inputs()) {
        if (work.writer_of(input) < 0) continue;
        spread(after_device, work.writer_of(input), reader);
        spread(before_device, reader, work.writer_of(input));
      }
    }
  }
  for (const int task : work.tasks) {
    if (movable[task] && after_device[task] && before_device[task])
      decisions[task] = {Place::device, "narrow, but between device tasks: this saves a round trip"};
  }
}

Assignment assign(const Work& work, const std::vector<Decision>& decisions,
                  const std::vector<Site>& devices) {
  Assignment assignment(decisions.size());
  for (const int task : work.tasks) {
    const Place place = decisions[task].place;
    std::vector<std::pair<Site, double>> shares;
    if (place != Place::host) {
      for (const Site device : devices) shares.emplace_back(device, 1);
    }
    if (place != Place::device) shares.emplace_back(host_site, 1);
    assignment[task] = divided(work.graph.tasks[task], shares);
  }
  return assignment;
}

}  // namespace

void check_pins(const Work& work, bool has_device) {
  for (const int task : work.tasks) {
    const TaskNode& node = work.graph.tasks[task];
    if (!node.on_host && work.pins[task].value_or(Place::device) != Place::device)
      throw UsageError(
          fmt::format("cannot run '{}' on the host, as it is pinned: it has only a kernel", node.name));
    const Place pin = work.pins[task].value_or(Place::host);
    if (pin == Place::host) continue;
    if (!node.on_device) {
      throw UsageError(
          fmt::format("cannot pin '{}' to the device: it is serial, and has no device body", node.name));
    }
    if (pin == Place::split && node.split.pieces == 0)
      throw UsageError(fmt::format("cannot split '{}': it does not divide into pieces", node.name));
    if (!has_device)
      throw Error(fmt::format("cannot pin '{}' to the device: no OpenCL device is in use", node.name));
  }
}

RulePlacement place_by_rule(const Work& work, Placement placement, const std::vector<Site>& devices) {
  std::vector<Decision> decisions(work.graph.tasks.size());
  for (const int task : work.tasks)
    decisions[task] = decide(work.graph.tasks[task], work.fixed_place(task), placement, !devices.empty());
  if (placement == Placement::automatic) avoid_round_trips(work, decisions);

  RulePlacement placed;
  if (devices.size() <= 1 || (work.carries_state && placement != Placement::automatic)) {
    placed.layout = {assign(work, decisions, devices)};
  } else {
    for (const Site device : devices) {
      const Assignment lane = assign(work, decisions, {device});
      if (placed.layout.empty() || (placement != Placement::automatic && lane != placed.layout.front()))
        placed.layout.push_back(lane);
    }
  }
  for (Decision& decision : decisions) placed.reasons.push_back(std::move(decision.reason));
  return placed;
}

}  // namespace marey::detail
