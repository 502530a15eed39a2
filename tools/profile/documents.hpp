// A comparison in the forms that `marey profile` gives it.
#pragma once

#include "tools/profile/comparison.hpp"

namespace marey::tools {

std::string comparison_as_text(const Comparison& comparison);
std::string comparison_as_html(const Comparison& comparison);
std::string comparison_as_json(const Comparison& comparison);

/// The tasks, where they run, and what passes between them, for Graphviz.
std::string graph_as_dot(const PipelineReport& report);

}  // namespace marey::tools
