// How much of the picture a user's mask allows, from one pixel in each of the camera's tiles.
#pragma once

#include "cl_kernels/math/memory.h"
#include "cl_kernels/records/motion_settings.h"

MATH_BEGIN

MATH int is_tile_allowed(GLOBAL const uchar* mask, int width, int height, int tile) {
  const int x = (2 * (tile % camera_tiles_across) + 1) * width / (2 * camera_tiles_across),
            y = (2 * (tile / camera_tiles_across) + 1) * height / (2 * camera_tiles_across);
  return mask[y * width + x] != 0;
}

MATH_END
