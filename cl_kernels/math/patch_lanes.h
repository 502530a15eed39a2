// For a function that works on a patch of 4x4 samples: in a kernel one after another, and on the host in the
// lanes of one or more vectors.
#pragma once

#include "cl_kernels/math/real.h"

MATH_BEGIN

#ifdef MAREY_LANES
enum { patch_vectors = 16 / lanes };
MATH whole patch_samples(int vector) { return lane_indices(vector * lanes); }
#else
enum { patch_vectors = 16 };
MATH int patch_samples(int vector) { return vector; }
MATH int sum_of_lanes(int value) { return value; }
#endif

MATH_END
