// The world's origin and axes, from a person who moves about on a level floor.
#pragma once

#include "engine/body/body.hpp"
#include "engine/calibrate/person_adjustment.hpp"

namespace marey::calibration {

/// The floor from the world. z is up, the origin lies under the middle of the person's path, and x points
/// along it, or else the way that they face.
cv::Affine3d floor_under(std::span<const Skeleton> skeletons, std::span<const PersonCamera> cameras);

/// The same from a body that was fitted to outlines, which show the soles better. z must be about up already.
/// The poses are in metres, and the cameras and the result in a unit of `unit_m`.
cv::Affine3d floor_under(const body::Body& body, std::span<const BodyState> poses, double unit_m,
                         std::span<const PersonCamera> cameras);

}  // namespace marey::calibration
