// The one test that every operation with two bodies passes: on the same inputs, the device, a split and
// each of the host's instruction sets agree as closely as the operation declares, and the tuner's choices and
// a launch that is cut into several exactly.
#pragma once

#include <typeindex>

#include "cl_kernels/records/body.h"
#include "cl_kernels/records/studio.h"
#include "engine/images.hpp"
#include "engine/ops/batch.hpp"
#include "engine/ops/flow.hpp"
#include "engine/ops/masks.hpp"
#include "engine/ops/sift.hpp"
#include "engine/ops/silhouettes.hpp"
#include "engine/ops/volume.hpp"
#include "marey/filters.hpp"
#include "tests/support/support.hpp"

namespace marey::test {

/// The numbers of an operation's outputs in one frame's results.
using NumbersOf = std::function<std::vector<detail::Numbers>(const Pending&)>;

template <class Kind>
detail::Numbers numbers_in(const Pending& result, const Value<Kind>& value) {
  detail::Numbers numbers;
  Kind::add_numbers(result.get(value), numbers);
  return numbers;
}

/// `agreements` has one entry for all columns, or one for each in their order.
void check_agreement(const Graph& graph, const std::vector<ValueId>& outputs, const std::string& task,
                     std::type_index operation, std::span<const Agreement> agreements, std::int64_t dop,
                     bool splits, const NumbersOf& numbers_of);

inline std::span<const Agreement> as_list(const Agreement& one) { return {&one, 1}; }
inline std::span<const Agreement> as_list(std::span<const Agreement> each) { return each; }

/// A value of a graph with no inputs as a constant, so that every instruction set starts from the same bytes.
template <class Kind>
Value<Kind> frozen(Graph& graph, const Value<Kind>& value) {
  const Pending result = host_engine().compile(graph, {value}).submit();
  return graph.constant<Kind>("frozen", value.shape, result.get(value));
}

/// Adds the operation to a graph with no inputs, and checks it. The tasks before it run on the host.
template <class Operation, class... Inputs>
auto add_and_check(Graph& graph, const Operation& operation, const Inputs&... inputs) {
  const auto added = graph.add(operation, inputs...);
  const auto plan = operation.plan(inputs.shape...);
  const auto check = [&](const auto&... outputs) {
    check_agreement(graph, {outputs...}, Operation::name, typeid(Operation), as_list(Operation::agreement),
                    plan.dop, plan.split.pieces > 1,
                    [&](const Pending& result) { return std::vector{numbers_in(result, outputs)...}; });
  };
  if constexpr (std::is_base_of_v<ValueId, decltype(added)>) {
    check(added);
  } else {
    std::apply(check, added);
  }
  return added;
}

}  // namespace marey::test
