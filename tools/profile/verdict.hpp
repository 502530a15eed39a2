// What limits a job, and what to change.
#pragma once

#include "tools/profile/comparison.hpp"

namespace marey::tools {

struct Verdict {
  std::string limit;  ///< decoding, transfer, task, launches or writing.
  std::string name;   ///< Of that transfer or task.
  std::string finding;
  std::string advice;
  std::string check;  ///< What the run with the best settings showed.
};

/// `settings` is where the best placement is written.
Verdict verdict_on(const Comparison& comparison, const Path& settings);

}  // namespace marey::tools
