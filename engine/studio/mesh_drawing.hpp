#pragma once

#include "engine/studio/mesh.hpp"
#include "engine/studio/mosaic.hpp"

namespace marey {

void draw_outline(const Mosaic::Tile& tile, const Camera& camera, const Mesh& mesh);

}  // namespace marey
