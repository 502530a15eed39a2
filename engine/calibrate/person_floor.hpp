// The world's origin and axes, from a person who moves about on a level floor.
#pragma once

#include "engine/calibrate/person_adjustment.hpp"

namespace marey::calibration {

/// The floor from the world. z is up, the origin lies under the middle of the person's path, and x points
/// along it, or else the way that they face.
cv::Affine3d floor_under(std::span<const Skeleton> skeletons, std::span<const PersonCamera> cameras);

}  // namespace marey::calibration
