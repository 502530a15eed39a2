// What the library needs of cameras beyond the public header.
#pragma once

#include "cl_kernels/math/projection.h"
#include "marey/camera.hpp"

namespace marey {

/// The camera for images that were scaled by `factor`, and then cut or padded to `size` equally on all sides.
Camera reframed(Camera camera, float factor, Size size);

/// Within two pixels of the image's edge.
bool is_on_border(const Camera& camera, Vec2 pixel);

/// As `ray_through`, but sooner: it may miss the pixel by the tolerance.
Vec3 ray_within(const Camera& camera, Vec2 pixel, float tolerance_px);

}  // namespace marey
