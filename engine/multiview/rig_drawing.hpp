// A picture of a rig, to see at a glance whether it is the room that it should be.
#pragma once

#include <opencv2/core/mat.hpp>
#include <span>

#include "marey/camera.hpp"

namespace marey::multiview {

/// The cameras from above and from the side, on a grid. The rig is in metres, with z up and the floor at 0 if
/// it `has_floor`. `frames` are none, or one in colour for each camera, on which the floor and the other
/// cameras are drawn.
cv::Mat draw_rig(const Rig& rig, bool has_floor, std::span<const cv::Mat> frames);

}  // namespace marey::multiview
