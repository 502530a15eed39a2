// The policy's input, `Work`, and its output, `Layout`. Nothing in policy/ touches a device or a clock.
#pragma once

#include <atomic>
#include <optional>

#include "marey/graph.hpp"
#include "marey/report.hpp"

namespace marey::detail {

/// Where work runs: the host, or the engine's devices from 1 on.
using Site = int;
inline constexpr Site host_site = 0;
/// An engine on the caller's queue has only this device.
inline constexpr Site callers_site = 1;

/// A graph, cut down to what its outputs need.
struct Work {
  Work(GraphNodes nodes, const std::vector<ValueId>& wanted, const std::map<std::string, Place>& pinned,
       const std::vector<ValueId>& wanted_on_device = {});

  GraphNodes graph;
  std::vector<int> tasks;  ///< Those that run, in the graph's order.
  std::vector<int> inputs;
  std::vector<int> outputs;
  std::vector<int> device_outputs;
  std::vector<int> states;                 ///< Those that a task reads.
  std::vector<std::optional<Place>> pins;  ///< By task.
  bool carries_state = false;              ///< If not, frames are independent.

  /// Those that a device computes wrongly or has no room for, by task. They are found as frames run.
  mutable std::vector<std::atomic<bool>> is_unfit;

  /// Where a task has to run, if there is no choice.
  [[nodiscard]] std::optional<Place> fixed_place(int task) const {
    return is_unfit[task] ? Place::host : pins[task];
  }

  /// Carried state has no memory of its own: it is the carried value of the previous frame.
  struct Source {
    int value;
    int lag;
  };
  [[nodiscard]] Source source_of(int value) const;

  /// The task that writes the value, or what is carried into it; -1 if none does.
  [[nodiscard]] int writer_of(int value) const;

  [[nodiscard]] bool can_split(int task) const;

  /// The first task that has no host body; null if all have one.
  [[nodiscard]] const TaskNode* kernel_only_task() const;
};

struct Part {
  Site site = host_site;
  Range pieces{};
  friend auto operator<=>(const Part&, const Part&) = default;
};

/// One task's parts: one for all of it, or several by its split.
using Parts = std::vector<Part>;

/// The parts of every task, by task.
using Assignment = std::vector<Parts>;

/// One assignment, or several, called lanes, among which the frames are distributed.
using Layout = std::vector<Assignment>;

Parts whole_at(const TaskNode& task, Site site);

/// Divides the task's pieces in proportion to the weights. A site may get none.
Parts divided(const TaskNode& task, const std::vector<std::pair<Site, double>>& weights);

/// The part's share of its task.
double share_of(const TaskNode& task, Part part);

bool uses_a_device(const Layout& layout);

}  // namespace marey::detail
