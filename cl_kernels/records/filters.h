// What the image filters hand to their bodies.
#pragma once

#include "cl_kernels/records/portable.h"
#include "include/marey/records.h"

RECORDS_BEGIN

enum { max_blur_radius = 96 };

/// A weight is `middle` times 2 to the power of `per_distance2` times its squared distance.
typedef struct {
  float middle, per_distance2;
} BlurCurve;

/// A neighbour's weight is 2 to the power of `per_distance2` times its squared distance, plus
/// `per_difference2` times the square of its channels' summed differences.
typedef struct {
  int radius;
  int max_distance2;
  float per_distance2, per_difference2;
  float rate;   ///< The share of the weighted differences that a pixel takes; with 0, it takes their mean.
  int mirrors;  ///< Otherwise the border repeats.
} NeighbourRule;

RECORDS_END
