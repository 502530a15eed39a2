// The records for silhouettes from several cameras, and for the occupancy grid made from them.
#pragma once

#include "cl_kernels/records/portable.h"
#include "include/marey/camera.h"

RECORDS_BEGIN

/// Where one view lies in a buffer of all views, in pixels. `end` includes the padding after it.
typedef struct {
  int offset, end;
  int width, height;
} ImagePlace;

/// How a frame differs from its background as a whole.
typedef struct {
  float gain[3];  ///< Of blue, green and red.
  float noise;    ///< The median of each pixel's largest remaining difference, in grey levels.
} Exposure;

/// A grid of cubes along the world's axes. x runs fastest.
typedef struct {
  float first[3];  ///< The first voxel's centre.
  float spacing;
} GridPlace;

/// Voxels are ruled out a brick at a time.
enum { brick_side = 8, brick_depth = 4 };

/// How views are fused into a voxel's occupancy.
typedef struct {
  int bayesian;          ///< Otherwise the plain visual hull.
  int bad_views;         ///< How many may wrongly call a voxel empty, as long as three others see it.
  int outside_is_empty;  ///< Otherwise a view is ignored for voxels outside its image.
} FusionRule;

RECORDS_END
