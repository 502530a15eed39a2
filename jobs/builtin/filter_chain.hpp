// A chain of filters from the words that users type, such as `grey` and `gaussian:1.5`.
#pragma once

#include <optional>

#include "jobs/types/pictures.hpp"
#include "marey/float_filters.hpp"
#include "marey/graph.hpp"

namespace marey::jobs {

/// All steps with their arguments, for help texts.
std::string describe_steps();

struct Chain {
  AnyImage image;
  std::optional<Camera> camera{};  ///< Of `image`, for undistorting.
  LevelMeaning meaning = LevelMeaning::values;
};

/// Throws a UsageError that names the step and what it takes.
void add_step(Graph& graph, Chain& chain, const std::string& step);

Value<Array<int>> add_histogram(Graph& graph, const AnyImage& image);

}  // namespace marey::jobs
