#pragma once

#include <opencv2/core/mat.hpp>

#include "engine/keypoints/keypoints.hpp"

namespace marey::keypoints {

/// A person's keypoints with their number, orange on their left and blue on their right. `scale` is the
/// picture's over the view's.
void draw_pose(cv::Mat picture, float scale, const Pose2D& pose, int number);

}  // namespace marey::keypoints
