// A chain of filters from the words that users type, such as `grey` and `gaussian:1.5`.
#pragma once

#include <optional>
#include <variant>

#include "engine/ops/filters.hpp"
#include "marey/graph.hpp"

namespace marey {

using AnyImage = std::variant<Value<GreyImage>, Value<ColourImage>>;

Size size_of(const AnyImage& image);

/// All steps with their arguments, for help texts.
std::string describe_steps();

struct Chain {
  AnyImage image;
  std::optional<Camera> camera{};  ///< Of `image`, for undistorting.
};

/// Throws a UsageError that names the step and what it takes.
void add_step(Graph& graph, Chain& chain, const std::string& step);

Value<Array<int>> add_histogram(Graph& graph, const AnyImage& image);

}  // namespace marey
