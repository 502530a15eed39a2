#pragma once

#include "cl_kernels/records/portable.h"

RECORDS_BEGIN

/// A calibrated camera in OpenCV's conventions: x right, y down, z ahead.
typedef struct {
  float rotation[9];  ///< Camera from world, row by row.
  float translation[3];
  float fx, fy, cx, cy, skew;
  float distortion[8];  ///< k1 k2 p1 p2 k3 k4 k5 k6, or for a fisheye k1 k2 k3 k4.
  int fisheye;
  float valid_radius2;  ///< Beyond this, on the plane z = 1, the distortion folds back into the image.
  int width, height;
  int pixel_offset;  ///< Of its image among all views of a frame.
} Camera;

RECORDS_END
