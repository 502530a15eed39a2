#include "scheduler/policy/layout.hpp"

#include <fmt/format.h>

#include <cmath>

#include "marey/error.hpp"
#include "scheduler/pins.hpp"

namespace marey::detail {

namespace {

std::vector<int> checked_outputs(const GraphNodes& graph, const std::vector<ValueId>& wanted) {
  std::vector<int> outputs;
  for (const ValueId output : wanted) {
    if (output.index < 0 || output.index >= std::ssize(graph.values))
      throw Error("an output is not a value of this graph");
    if (const ValueNode& value = graph.values[output.index]; value.origin != Origin::task)
      throw Error(fmt::format("'{}' cannot be an output: no task writes it", value.name));
    outputs.push_back(output.index);
  }
  return outputs;
}

}  // namespace

Work::Work(GraphNodes nodes, const std::vector<ValueId>& wanted, const std::map<std::string, Place>& pinned,
           const std::vector<ValueId>& wanted_on_device)
    : graph(std::move(nodes)),
      outputs(checked_outputs(graph, wanted)),
      device_outputs(checked_outputs(graph, wanted_on_device)),
      pins(graph.tasks.size()),
      is_unfit(graph.tasks.size()) {
  if (outputs.empty() && device_outputs.empty()) throw Error("a graph needs at least one output");
  for (int value = 0; value < std::ssize(graph.values); ++value) {
    if (graph.values[value].origin == Origin::input) inputs.push_back(value);
  }

  // Follow the outputs back, within the frame and through state.
  std::vector<bool> live(graph.tasks.size());
  std::vector<bool> seen(graph.values.size());
  std::vector<int> unvisited = outputs;
  unvisited.insert(unvisited.end(), device_outputs.begin(), device_outputs.end());
  while (!unvisited.empty()) {
    const int index = unvisited.back();
    unvisited.pop_back();
    if (seen[index]) continue;
    seen[index] = true;
    const ValueNode& value = graph.values[index];
    if (value.origin == Origin::state) {
      states.push_back(index);
      carries_state |= value.source >= 0;
      if (value.source >= 0) unvisited.push_back(value.source);
    } else if (value.origin == Origin::task) {
      live[value.source] = true;
      for (const int input : graph.tasks[value.source].inputs()) unvisited.push_back(input);
    }
  }

  for (int task = 0; task < std::ssize(live); ++task) {
    if (!live[task]) continue;
    tasks.push_back(task);
    for (const auto& [name, place] : pinned) {
      if (!pins[task] && pin_names_task(name, graph.tasks[task].name)) pins[task] = place;
    }
  }
}

Work::Source Work::source_of(int value) const {
  const ValueNode& node = graph.values[value];
  return node.origin == Origin::state && node.source >= 0 ? Source{node.source, 1} : Source{value, 0};
}

int Work::writer_of(int value) const {
  const ValueNode& node = graph.values[source_of(value).value];
  return node.origin == Origin::task ? node.source : -1;
}

bool Work::can_split(int task) const {
  return graph.tasks[task].on_device && graph.tasks[task].split.pieces > 1;
}

const TaskNode* Work::kernel_only_task() const {
  const auto found = std::ranges::find_if(tasks, [&](int task) { return !graph.tasks[task].on_host; });
  return found == tasks.end() ? nullptr : &graph.tasks[*found];
}

Parts whole_at(const TaskNode& task, Site site) { return {{site, {0, task.split.pieces}}}; }

Parts divided(const TaskNode& task, const std::vector<std::pair<Site, double>>& weights) {
  if (task.split.pieces <= 1) return whole_at(task, weights.front().first);
  double total = 0;
  for (const auto& [site, weight] : weights) total += weight;
  Parts parts;
  double so_far = 0;
  int begin = 0;
  for (const auto& [site, weight] : weights) {
    so_far += weight;
    const int end = static_cast<int>(std::lround(so_far / total * task.split.pieces));
    if (end > begin) parts.push_back({site, {std::exchange(begin, end), end}});
  }
  return parts;
}

double share_of(const TaskNode& task, Part part) {
  return task.split.pieces > 0 ? static_cast<double>(part.pieces.size()) / task.split.pieces : 1;
}

bool uses_a_device(const Layout& layout) {
  return std::ranges::any_of(layout, [](const Assignment& assignment) {
    return std::ranges::any_of(assignment, [](const Parts& parts) {
      return std::ranges::any_of(parts, [](Part part) { return part.site != host_site; });
    });
  });
}

}  // namespace marey::detail
