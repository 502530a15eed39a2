// A comparison's figures as rows of text, for the terminal and for the HTML report alike.
#pragma once

#include "tools/profile/comparison.hpp"

namespace marey::tools {

struct Table {
  std::vector<std::vector<std::string>> rows;  ///< The first is the heading.
  std::string alignment;                       ///< A letter for each column: l or r.

  [[nodiscard]] std::string as_text() const;
};

Table table_of_runs(const Comparison& comparison);
Table table_of_tasks(const PipelineReport& report, bool with_reasons);
Table table_of_sweep(const Comparison& comparison);

/// What was timed, in a sentence or two.
std::string describe_method(const Comparison& comparison);

}  // namespace marey::tools
