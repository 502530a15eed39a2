// Correcting cameras' poses together with the body that they show.
#pragma once

#include <opencv2/core/affine.hpp>

#include "engine/body/keypoint_start.hpp"

namespace marey::body {

struct CameraFit {
  std::vector<cv::Affine3d>
      motions;                     ///< For each camera, a motion of the world to apply before its own pose.
  std::vector<BodyState> poses{};  ///< Of the samples.
};

/// The cameras must be nearly right already. They stay as they are if the samples have no outlines.
CameraFit fit_cameras_to_person(const Body& body, std::span<const ShapeSample> samples, std::size_t cameras);

}  // namespace marey::body
