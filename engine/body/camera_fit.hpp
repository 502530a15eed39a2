// Correcting cameras' poses together with the body that they show.
#pragma once

#include <opencv2/core/affine.hpp>

#include "engine/body/keypoint_start.hpp"

namespace marey::body {

struct CameraFit {
  std::vector<cv::Affine3d>
      motions;         ///< For each camera, a motion of the world to apply before its own pose.
  float height_m = 0;  ///< Of the person, from sole to crown.
};

/// The cameras must be nearly right already. They stay as they are if the samples have no outlines.
CameraFit fit_cameras_to_person(std::span<const ShapeSample> samples, std::size_t cameras);

}  // namespace marey::body
