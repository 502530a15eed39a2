#pragma once

#include "jobs/calibration/calibration.hpp"
#include "jobs/definition.hpp"

namespace marey::jobs {

/// For the viewer: how much of each picture a calibration rests on, and its errors there. `result` must be
/// complete before the first frame.
void add_quality_layers(Definition& job, const std::shared_ptr<const Calibration>& result);

}  // namespace marey::jobs
