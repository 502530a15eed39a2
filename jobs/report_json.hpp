#pragma once

#include <nlohmann/json.hpp>

#include "marey/report.hpp"

namespace marey::jobs {

nlohmann::ordered_json tasks_as_json(const PipelineReport& report);

}  // namespace marey::jobs
