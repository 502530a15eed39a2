#pragma once

#include <opencv2/core/mat.hpp>

#include "engine/multiview/mesh.hpp"
#include "marey/camera.hpp"

namespace marey::multiview {

/// The contours of the mesh in the camera's image, enlarged by `scale`.
std::vector<std::vector<cv::Point>> outline_of(const Mesh& mesh, const Camera& camera, float scale);

void draw_outline(cv::Mat picture, float scale, const Camera& camera, const Mesh& mesh);

}  // namespace marey::multiview
