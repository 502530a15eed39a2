#pragma once

#include "jobs/calibration/board_search.hpp"

namespace marey::jobs {

/// From the cameras' sightings. It tells the user how well each camera fits, and throws if one plainly does
/// not.
Calibration calibrate_with_board(Run& run, const CalibrationSettings& settings, const CalibrationViews& views,
                                 std::vector<calibration::BoardCamera> cameras);

}  // namespace marey::jobs
