#pragma once

#include "cl_kernels/math/motion_survey.h"
#include "host_tasks/moving_objects.hpp"

MATH_BEGIN

inline MovingCells moving_cells(const host::FrameStep& step, int level, host::Field field) {
  const auto [width, height] = step.current.shape.size;
  return {pyramid_level(width, height, level),
          level,
          previous_from_current(step.camera, level),
          field.data,
          field.layout,
          reinterpret_cast<const int*>(step.last_mask.words)};
}

MATH_END
