#include "marey/graph.hpp"

#include <fmt/format.h>

namespace marey {

using detail::Origin;

detail::ValueNode& Graph::node(ValueId value) {
  if (value.index < 0 || value.index >= std::ssize(nodes_.values)) {
    throw Error("a value was used in a graph that did not make it");
  }
  return nodes_.values[value.index];
}

ValueId Graph::declare(detail::ValueNode value) {
  nodes_.values.push_back(std::move(value));
  return {static_cast<int>(nodes_.values.size()) - 1};
}

void Graph::append(detail::TaskNode task) {
  if (task.split.pieces > 0 && task.outputs().size() != 1)
    throw Error(fmt::format("'{}' has a split, so it must have exactly one output", task.name));
  for (const int input : task.inputs()) node({input});
  for (const int output : task.outputs()) node({output}).source = static_cast<int>(nodes_.tasks.size());
  nodes_.tasks.push_back(std::move(task));
}

std::vector<ValueId> detail::GraphAccess::add_task(Graph& graph, TaskNode task,
                                                   std::vector<ValueNode> outputs) {
  task.name = graph.scope_ + task.name;
  if (!task.on_host && !task.on_device) throw Error(fmt::format("task '{}' has no body", task.name));
  for (const int input : task.ports) graph.node({input});
  task.input_count = task.ports.size();
  std::vector<ValueId> declared;
  for (ValueNode& output : outputs) {
    output.name = task.name;
    output.origin = Origin::task;
    declared.push_back(graph.declare(std::move(output)));
    task.ports.push_back(declared.back().index);
  }
  graph.append(std::move(task));
  return declared;
}

bool Graph::needs_device() const {
  return std::ranges::any_of(nodes_.tasks, [](const detail::TaskNode& task) { return !task.on_host; });
}

void Graph::link(ValueId state, ValueId value, bool same_shape) {
  auto& to = node(state);
  const auto& from = node(value);
  const auto refuse = [&](const char* cause) {
    throw Error(fmt::format("cannot carry '{}' into '{}': {}", from.name, to.name, cause));
  };
  if (to.origin != Origin::state) refuse("the latter is not state");
  if (to.source >= 0) refuse("another value is carried into it already");
  if (from.origin != Origin::task && from.origin != Origin::input) {
    refuse("only an input or a task's output can be carried");
  }
  if (!same_shape) refuse("their shapes differ");
  for (const auto& other : nodes_.values) {
    if (other.origin == Origin::state && other.source == value.index) refuse("it is carried already");
  }
  to.source = value.index;
}

ValueId Graph::previous_of(ValueId value) {
  for (int index = 0; index < std::ssize(nodes_.values); ++index) {
    const auto& other = nodes_.values[index];
    if (other.origin == Origin::state && other.source == value.index) return {index};
  }
  const ValueId state = declare({"previous " + node(value).name, Origin::state, node(value).bytes});
  node(state).numbers = node(value).numbers;
  node(state).draw_pattern = node(value).draw_pattern;
  link(state, value, true);
  return state;
}

}  // namespace marey
