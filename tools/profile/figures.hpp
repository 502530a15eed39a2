// A profile as JSON, which is what profile.json holds and what both reports are made from.
#pragma once

#include <nlohmann/json.hpp>

#include "tools/profile/verdict.hpp"

namespace marey::tools {

using Figures = nlohmann::ordered_json;

Figures figures_of(const Comparison& comparison, const Verdict& verdict);

/// Adds a stretch of each run's spans, for the HTML report.
void add_timelines(Figures& figures, const Comparison& comparison);

}  // namespace marey::tools
