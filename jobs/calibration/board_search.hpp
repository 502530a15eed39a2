// Looking for a board in each camera's footage.
#pragma once

#include "engine/calibrate/board_camera.hpp"
#include "jobs/calibration/calibration.hpp"

namespace marey::jobs {

/// Throws unless the settings name one, as "9x6".
calibration::Board board_of(const CalibrationSettings& settings);

/// The rate by which a view's frames have times. Images are paired with videos by their numbers.
double rate_of(const CalibrationViews& views, std::size_t view);

/// The cameras with their names and sightings. Throws if one has none.
std::vector<calibration::BoardCamera> search_for_board(Run& run, const CalibrationSettings& settings,
                                                       const CalibrationViews& views);

/// "frames 3, 9", or the names of those photographs.
std::string describe_frames(const CalibrationViews& views, std::size_t view,
                            std::vector<std::int64_t> frames);

}  // namespace marey::jobs
