// A first estimate of where cameras stand and by how much they lag, from one person's keypoints.
#pragma once

#include "engine/calibrate/person_views.hpp"

namespace marey::calibration {

/// Sets each camera's pose, in statures from the first camera, and its lag of up to `max_lag` samples. Throws
/// if a camera cannot be tied to the others.
void place_roughly(std::vector<PersonCamera>& cameras, int max_lag);

}  // namespace marey::calibration
