#pragma once

#include "engine/studio/mesh.hpp"
#include "engine/studio/mosaic.hpp"

namespace marey {

/// In the camera's image at that scale.
std::vector<std::vector<cv::Point>> outline_of(const Mesh& mesh, const Camera& camera, float scale);

void draw_outline(const Mosaic::Tile& tile, const Camera& camera, const Mesh& mesh);

}  // namespace marey
