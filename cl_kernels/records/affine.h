// Local affine models of flow or disparity on a grid of points, and what they are fitted to.
#pragma once

#include "cl_kernels/records/portable.h"

RECORDS_BEGIN

/// A quantity near a point: its value there, and its slopes along x and y.
typedef struct {
  float value, x, y;
} Plane;

/// Disparity uses `u` alone.
typedef struct {
  Plane u, v;
} AffineModel;

/// Sums over weighted samples at (x, y) from a grid point, in grid steps. The planes hold the sums of the
/// weights, of weight times u and of weight times v, each alone, times x and times y.
typedef struct {
  Plane weight, u, v;
  float xx, xy, yy;
} SampleSums;

/// The share of a sample's weight that passes between a grid point and its left or its upper neighbour.
typedef struct {
  float left, upper;
} GridLinks;

RECORDS_END
