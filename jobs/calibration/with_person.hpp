#pragma once

#include "jobs/calibration/calibration.hpp"

namespace marey::jobs {

/// Opens the inputs, and tells the user how sure the result is. Throws if the person's motion does not tell.
Calibration calibrate_with_person(Run& run, const CalibrationSettings& settings);

}  // namespace marey::jobs
