// The squares of a view that the pose networks look at, and what the landmark network finds there.
#pragma once

#include "cl_kernels/records/portable.h"

RECORDS_BEGIN

/// A capsule in a view, in its pixels.
typedef struct {
  float x, y, to_x, to_y;  ///< One end, and the vector to the other.
  float radius;
  int is_grey;  ///< It hides someone else. Otherwise it restores what earlier capsules have hidden.
} CropCover;

enum { max_crop_covers = 48 };

/// The point (u, v) of a crop, each from 0 to 1, lies at centre + (u - 0.5) across + (v - 0.5) down.
typedef struct {
  int view;
  float centre[2], across[2], down[2];
  int cover_count;
  CropCover covers[max_crop_covers];
} Crop;

enum { landmark_count = 39, landmark_side = 256, heat_side = 64, detector_side = 224 };

typedef struct {
  float u, v;
  float depth;       ///< Behind the hips, in sides of the crop.
  float visibility;  ///< The chance that it is in the crop and not hidden.
  float heat;        ///< The peak of its heat map, from 0 to 1.
} Landmark;

typedef struct {
  float presence;  ///< The chance that the crop shows someone.
  Landmark points[landmark_count];
} Landmarks;

/// Where the landmark network's outputs lie among each crop's floats. `mask` is -1 if it was left out.
typedef struct {
  int points, presence, heat, mask;
  int floats;
} LandmarkLayout;

RECORDS_END
