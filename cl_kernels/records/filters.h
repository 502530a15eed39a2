// The image filters' records, shared by host and device.
#pragma once

#include "cl_kernels/records/portable.h"
#include "include/marey/records.h"

RECORDS_BEGIN

enum { max_blur_radius = 96 };

/// A Gaussian: a tap's weight is `middle` * 2^(`per_distance2` * its squared distance).
typedef struct {
  float middle, per_distance2;
} BlurCurve;

/// A neighbour's weight is 2 to the power of `per_distance2` times its squared distance, plus
/// `per_difference2` times the square of its channels' summed differences.
typedef struct {
  int radius;
  int max_distance2;
  float per_distance2, per_difference2;
  float rate;   ///< The diffusion rate. With 0, a pixel becomes the weighted mean (a bilateral filter).
  int mirrors;  ///< Whether the border is reflected. Otherwise it is replicated.
} NeighbourRule;

RECORDS_END
