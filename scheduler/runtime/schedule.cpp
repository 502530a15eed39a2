#include "scheduler/runtime/schedule.hpp"

#include <fmt/core.h>

namespace marey::detail {
namespace {

/// Which tasks the outputs depend on, in this frame or through state.
std::vector<bool> find_live_tasks(Schedule& schedule) {
  const GraphNodes& graph = schedule.graph;
  std::vector<bool> live(graph.tasks.size());
  std::vector<bool> seen(graph.values.size());
  std::vector<int> unvisited = schedule.outputs;
  while (!unvisited.empty()) {
    const int index = unvisited.back();
    unvisited.pop_back();
    if (seen[index]) continue;
    seen[index] = true;
    const ValueNode& value = graph.values[index];
    if (value.origin == Origin::state) {
      schedule.states.push_back(index);
      if (value.source >= 0) unvisited.push_back(value.source);
    } else if (value.origin == Origin::task) {
      live[value.source] = true;
      for (const int input : graph.tasks[value.source].inputs()) unvisited.push_back(input);
    }
  }
  return live;
}

class StepBuilder {
 public:
  explicit StepBuilder(Schedule& schedule)
      : schedule_(schedule),
        graph_(schedule.graph),
        step_of_task_(graph_.tasks.size(), -1),
        transfer_of_value_(graph_.values.size(), -1) {}

  void build() {
    group_tasks();
    for (const int input : schedule_.inputs) residence(input).host = residence(input).escapes = true;
    for (const int task : schedule_.tasks) {
      for (const int output : graph_.tasks[task].outputs()) reside(output, place(task));
      for (const int input : graph_.tasks[task].inputs()) read(input, place(task), step_of_task_[task]);
    }
    for (const int output : schedule_.outputs) {
      residence(output).escapes = true;
      provider(output, Place::host);
    }
    for (Step& step : schedule_.steps) {
      const bool is_last = std::ranges::count(step.feeds, 0, &Step::Link::lag) == 0;
      step.awaited = step.activity == Activity::download || (step.activity != Activity::host && is_last);
    }
  }

 private:
  [[nodiscard]] Place place(int task) const { return schedule_.decisions[task].place; }
  Residence& residence(int value) { return schedule_.residences[value]; }
  void reside(int value, Place where) {
    (where == Place::host ? residence(value).host : residence(value).device) = true;
  }

  int add_step(Step step) {
    schedule_.steps.push_back(std::move(step));
    return static_cast<int>(schedule_.steps.size()) - 1;
  }

  /// Device tasks that lie behind equally many crossings between host and device form one step.
  void group_tasks() {
    std::vector<int> crossings(graph_.tasks.size());
    std::map<int, int> device_steps;
    for (const int task : schedule_.tasks) {
      for (const int input : graph_.tasks[task].inputs()) {
        if (graph_.values[input].origin != Origin::task) continue;
        const int writer = graph_.values[input].source;
        crossings[task] =
            std::max(crossings[task], crossings[writer] + (place(writer) != place(task) ? 1 : 0));
      }
      if (place(task) == Place::host) {
        step_of_task_[task] = add_step({.activity = Activity::host});
      } else {
        const auto [entry, is_new] = device_steps.try_emplace(crossings[task]);
        if (is_new) entry->second = add_step({.activity = Activity::compute});
        step_of_task_[task] = entry->second;
      }
      schedule_.steps[step_of_task_[task]].tasks.push_back(task);
    }
  }

  void link(int from, int to, int lag) {
    auto& needs = schedule_.steps[to].needs;
    if (from < 0 || std::ranges::count(needs, Step::Link{from, lag}) > 0) return;
    needs.push_back({from, lag});
    schedule_.steps[from].feeds.push_back({to, lag});
  }

  /// The step after which `value` lies at `where`, adding a transfer if need be; -1 if it always does.
  int provider(int value, Place where) {
    reside(value, where);
    const ValueNode& node = graph_.values[value];
    if (node.origin != Origin::task && node.origin != Origin::input) return -1;
    const int writer = node.origin == Origin::task ? step_of_task_[node.source] : -1;
    if (schedule_.written_on_device(value) == (where == Place::device)) return writer;

    if (transfer_of_value_[value] < 0) {
      const Activity direction = where == Place::device ? Activity::upload : Activity::download;
      transfer_of_value_[value] = add_step({.activity = direction, .value = value});
      link(writer, transfer_of_value_[value], 0);
      residence(value).leaves_its_step = true;
    }
    return transfer_of_value_[value];
  }

  void read(int input, Place where, int reader) {
    const auto [value, lag] = schedule_.source_of(input);
    const int from = provider(value, where);
    ++residence(value).reads;
    residence(value).is_carried |= lag > 0;
    if (from == reader && lag == 0) return;
    link(from, reader, lag);
    residence(value).leaves_its_step = true;
  }

  Schedule& schedule_;
  const GraphNodes& graph_;
  std::vector<int> step_of_task_;
  std::vector<int> transfer_of_value_;
};

}  // namespace

Schedule::Source Schedule::source_of(int value) const {
  const ValueNode& node = graph.values[value];
  return node.origin == Origin::state && node.source >= 0 ? Source{node.source, 1} : Source{value, 0};
}

bool Schedule::written_on_device(int value) const {
  const ValueNode& node = graph.values[value];
  return node.origin == Origin::task && decisions[node.source].place == Place::device;
}

Schedule make_schedule(const GraphNodes& graph, const std::vector<ValueId>& outputs,
                       const EngineOptions& options, bool has_device) {
  Schedule schedule;
  schedule.graph = graph;
  schedule.residences.resize(graph.values.size());
  if (outputs.empty()) throw Error("a graph needs at least one output");
  for (const ValueId output : outputs) {
    if (output.index < 0 || output.index >= std::ssize(graph.values)) {
      throw Error("an output is not a value of this graph");
    }
    if (const ValueNode& value = graph.values[output.index]; value.origin != Origin::task) {
      throw Error(fmt::format("'{}' cannot be an output: no task writes it", value.name));
    }
    schedule.outputs.push_back(output.index);
  }
  for (int value = 0; value < std::ssize(graph.values); ++value) {
    if (graph.values[value].origin == Origin::input) schedule.inputs.push_back(value);
  }

  const std::vector<bool> live = find_live_tasks(schedule);
  for (int task = 0; task < std::ssize(live); ++task) {
    if (live[task]) schedule.tasks.push_back(task);
  }
  schedule.decisions = place_tasks(graph, live, options, has_device);
  StepBuilder(schedule).build();
  return schedule;
}

}  // namespace marey::detail
