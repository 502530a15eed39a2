// For operations that work on one level of two frames' pyramids.
#pragma once

#include "cl_kernels/math/pyramid.h"
#include "cl_kernels/records/flow.h"
#include "engine/limits.hpp"
#include "engine/ops/binding.hpp"
#include "marey/pyramid.hpp"

namespace marey::ops {

/// Throws unless both have that level, and a patch fits into it. Returns the level's size.
inline Size require_pair(const char* task, PyramidShape first, PyramidShape second, int level) {
  require_same_size(task, first.size, second.size);
  require_range(task, "the level", level, 0, std::min(first.levels, second.levels));
  const Size size = first.size_at(level);
  require_range(task, "the shorter side", std::min(size.width, size.height), patch_side, max_image_side);
  return size;
}

inline math::PyramidLevel level_of(PyramidShape pyramid, int level) {
  return math::pyramid_level(pyramid.size.width, pyramid.size.height, level);
}

}  // namespace marey::ops
