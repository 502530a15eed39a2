// The one test that every operation with two bodies passes: on the same inputs, the device, a split and
// each of the host's instruction sets agree as closely as the operation declares, and the tuner's choices
// exactly.
#pragma once

#include <typeindex>

#include "cl_kernels/records/body.h"
#include "cl_kernels/records/studio.h"
#include "engine/images.hpp"
#include "engine/ops/batch.hpp"
#include "engine/ops/filters.hpp"
#include "engine/ops/flow.hpp"
#include "engine/ops/masks.hpp"
#include "engine/ops/sift.hpp"
#include "engine/ops/silhouettes.hpp"
#include "engine/ops/volume.hpp"
#include "tests/support/support.hpp"

namespace marey::test {

using Numbers = std::vector<double>;

template <class Number>
  requires std::is_arithmetic_v<Number>
void append(Numbers& numbers, Number value) {
  numbers.push_back(value);
}
void append(Numbers& numbers, const Corner& corner);
void append(Numbers& numbers, const Track& track);
void append(Numbers& numbers, const CameraMotion& camera);
void append(Numbers& numbers, const Region& region);
void append(Numbers& numbers, const Aim& aim);
void append(Numbers& numbers, const BodyState& state);
void append(Numbers& numbers, const DrawnPart& part);
void append(Numbers& numbers, const FitCounts& counts);
void append(Numbers& numbers, const Exposure& exposure);
void append(Numbers& numbers, const Bgr& pixel);
void append(Numbers& numbers, const FloatBgr& pixel);
void append(Numbers& numbers, const BackgroundSet::ConstView& pictures);
void append(Numbers& numbers, const Gradient& gradient);
void append(Numbers& numbers, const FlowVector& flow);
void append(Numbers& numbers, const PatchFlow& patch);
void append(Numbers& numbers, const Keypoint& keypoint);
void append(Numbers& numbers, const Descriptor& descriptor);
void append(Numbers& numbers, const Match& match);
void append(Numbers& numbers, const TileShift& shift);
void append(Numbers& numbers, const Pick& pick);
void append(Numbers& numbers, const BlockMatch& match);
void append(Numbers& numbers, ScaleSpace::ConstView space);
void append(Numbers& numbers, FlowField::ConstView field);
void append(Numbers& numbers, const GreySet::ConstView& images);
void append(Numbers& numbers, Pyramid::ConstView pyramid);
void append(Numbers& numbers, BitMask::ConstView mask);
void append(Numbers& numbers, Batch::ConstView batch);

template <class T>
void append(Numbers& numbers, std::span<const T> items) {
  for (const T& item : items) append(numbers, item);
}
template <class T>
void append(Numbers& numbers, ImageView<const T> image) {
  append(numbers, std::span(image.data, image.size.area()));
}
template <class T>
void append(Numbers& numbers, ListView<const T> list) {
  append(numbers, list.overflowed());
  append(numbers, std::span(list.begin(), list.end()));
}

void check_agreement(const Graph& graph, const std::vector<ValueId>& outputs, const std::string& task,
                     std::type_index operation, Agreement agreement, std::int64_t dop, bool splits,
                     const std::function<Numbers(const Pending&)>& numbers_of);

/// Adds the operation to a graph with no inputs, and checks it. The tasks before it run on the host.
template <class Operation, class... Inputs>
auto add_and_check(Graph& graph, const Operation& operation, const Inputs&... inputs) {
  const auto added = graph.add(operation, inputs...);
  const auto plan = operation.plan(inputs.shape...);
  const auto check = [&](const auto&... outputs) {
    check_agreement(graph, {outputs...}, Operation::name, typeid(Operation), Operation::agreement, plan.dop,
                    plan.split.pieces > 1, [&](const Pending& result) {
                      Numbers numbers;
                      (append(numbers, result.get(outputs)), ...);
                      return numbers;
                    });
  };
  if constexpr (std::is_base_of_v<ValueId, decltype(added)>) {
    check(added);
  } else {
    std::apply(check, added);
  }
  return added;
}

}  // namespace marey::test
