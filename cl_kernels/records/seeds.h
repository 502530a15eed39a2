// The records of flow's matching stages, shared by host and device.
#pragma once

#include "cl_kernels/records/affine.h"

RECORDS_BEGIN

/// Seeds are the points of a pyramid level that are matched, `spacing` pixels apart from its first pixel on.
/// An image of them holds the grid of the first frame's seeds, and below it that of the second frame's.
typedef struct {
  int width, height;  ///< Of the level.
  int level;
  int spacing;
  int columns, rows;  ///< For one frame.
} SeedGrid;

/// A frame's features have a margin, in which the border repeats. A patch reaches half as far.
enum { feature_margin = 16 };

/// How far a seed is tried both ways, in pixels. That makes at most 4096 places.
typedef struct {
  int x, y;
} ScanReach;

typedef struct {
  AffineModel flow;  ///< Where the seed matches best, and the slopes with which its patch was warped.
  float expected_u, expected_v;  ///< What the level before predicted.
} SeedMatch;

RECORDS_END
