// What the motion operations hand to each other and to their callers.
#pragma once

#include "cl_kernels/records/portable.h"
#include "include/marey/points.h"

RECORDS_BEGIN

enum CameraStatus { camera_unknown, camera_ok, camera_fixed };

typedef struct {
  float h[9];  ///< Row by row.
} Homography;

typedef struct {
  Homography current_from_previous;
  float gain;  ///< The change of exposure since the previous frame.
  int inliers;
  int status;
} CameraMotion;

/// A connected region of a mask, in pixels of the frame.
typedef struct {
  int x, y, width, height;
  int area;
} Region;

/// Evidence is stored in quarters of a grey level.
enum { evidence_per_grey = 4 };

RECORDS_END
