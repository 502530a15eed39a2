// A chain of filters from the words that users type, such as `grey` and `gaussian:1.5`.
#pragma once

#include <optional>
#include <variant>

#include "marey/float_filters.hpp"
#include "marey/graph.hpp"

namespace marey {

using AnyImage =
    std::variant<Value<GreyImage>, Value<ColourImage>, Value<Image<float>>, Value<Image<FloatBgr>>>;

Size size_of(const AnyImage& image);

/// Whether its pixels are floats.
bool is_deep(const AnyImage& image);

/// All steps with their arguments, for help texts.
std::string describe_steps();

/// What a deep image's grey levels stand for.
enum class LevelMeaning {
  values,       ///< The input's, by its range.
  differences,  ///< Between such values.
  full_range,   ///< All that the format can hold.
};

struct Chain {
  AnyImage image;
  std::optional<Camera> camera{};  ///< Of `image`, for undistorting.
  LevelMeaning meaning = LevelMeaning::values;
};

/// Throws a UsageError that names the step and what it takes.
void add_step(Graph& graph, Chain& chain, const std::string& step);

Value<Array<int>> add_histogram(Graph& graph, const AnyImage& image);

}  // namespace marey
