// The level above which evidence counts as motion.
#pragma once

#include "cl_kernels/math/real.h"

MATH_BEGIN

/// Evidence is capped in the frame's mean, so that the objects themselves weigh little in it.
enum { evidence_cap = 120, strong_factor = 3 };

/// The threshold rises with the frame's clutter (water, foliage, noise), but only up to 48, so that an object
/// that fills the frame is not taken for clutter.
MATH int evidence_threshold(uint capped_sum, int cell_count, int min_threshold) {
  const uint adapted = 9 * (ulong)capped_sum / (2 * (ulong)cell_count);
  return max(min((int)adapted, 48), min_threshold);
}

/// Evidence saturates at 255, and saturated evidence is always strong.
MATH int strong_threshold(int threshold) { return min(strong_factor * threshold, 254); }

MATH_END
