// A picture of a rig, to see at a glance whether it is the room that it should be.
#pragma once

#include <opencv2/core/mat.hpp>
#include <span>

#include "engine/geometry/rotations.hpp"
#include "marey/camera.hpp"

namespace marey::multiview {

/// The cameras from above and from the side, on a grid. The rig is in metres. In the level frame z is up, and
/// the floor is at 0 if it `has_floor`. `frames` are none, or one in colour for each camera, on which the
/// floor and the other cameras are drawn.
cv::Mat draw_rig(Rig rig, const Rigid& level_from_rig, bool has_floor, std::span<const cv::Mat> frames);

}  // namespace marey::multiview
