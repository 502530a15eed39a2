// A calibrated camera. This compiles as C++ and as OpenCL C, with one layout.
#pragma once

#ifndef __OPENCL_C_VERSION__
namespace marey {
#endif

/// In OpenCV's conventions: x right, y down, z ahead. `make_camera` and `read_rig` fill it in.
typedef struct {
  float rotation[9];  ///< Camera from world, row by row.
  float translation[3];
  float fx, fy, cx, cy, skew;
  float distortion[8];  ///< k1 k2 p1 p2 k3 k4 k5 k6, or for a fisheye k1 k2 k3 k4.
  int fisheye;
  float valid_radius2;  ///< Beyond this squared radius on the plane z = 1, the distortion folds back.
  int width, height;
  int pixel_offset;  ///< Where its image starts in a block of several views. Marey sets this itself.
} Camera;

#ifndef __OPENCL_C_VERSION__
}  // namespace marey
#endif
