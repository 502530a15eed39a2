#pragma once

#include "tools/profile/figures.hpp"

namespace marey::tools {

/// For the terminal: the verdict, the tasks, and the runs.
std::string text_report(const Figures& figures);

}  // namespace marey::tools
