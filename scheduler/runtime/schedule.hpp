// A placed graph as the steps that one frame takes, with the transfers that its data implies.
#pragma once

#include "scheduler/runtime/placement.hpp"

namespace marey::detail {

/// The unit that the executor orders: a host task, a transfer, or a run of device tasks that needs
/// nothing from the host in between and is therefore enqueued at once.
struct Step {
  struct Link {
    int step;
    int lag;  ///< 1 when the link crosses to the neighbouring frame.
    friend bool operator==(Link, Link) = default;
  };

  Activity activity = Activity::host;
  std::vector<int> tasks{};
  int value = -1;  ///< What a transfer moves.
  std::vector<Link> needs{};
  std::vector<Link> feeds{};
  bool awaited = false;  ///< The host must see this command end, not merely enqueue it.
};

/// Where a value needs memory.
struct Residence {
  bool host = false;
  bool device = false;
  bool escapes = false;          ///< Its host memory is shared with the caller.
  bool leaves_its_step = false;  ///< Otherwise one device buffer serves all frames in flight.
  bool is_carried = false;       ///< The next frame reads it.
  int reads = 0;                 ///< By the tasks of one frame.
};

struct Schedule {
  GraphNodes graph;
  std::vector<Decision> decisions;    ///< By task.
  std::vector<Residence> residences;  ///< By value.
  std::vector<Step> steps;
  std::vector<int> tasks;  ///< Those that run, in the graph's order.
  std::vector<int> inputs;
  std::vector<int> outputs;
  std::vector<int> states;  ///< Those that a task reads.

  /// Carried state is no memory of its own: it is the carried value, one frame ago.
  struct Source {
    int value;
    int lag;
  };
  [[nodiscard]] Source source_of(int value) const;
  [[nodiscard]] bool written_on_device(int value) const;
};

Schedule make_schedule(const GraphNodes& graph, const std::vector<ValueId>& outputs,
                       const EngineOptions& options, bool has_device);

}  // namespace marey::detail
