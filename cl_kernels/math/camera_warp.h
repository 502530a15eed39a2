// Where the camera's motion alone would have had a pixel in the previous frame.
#pragma once

#include "cl_kernels/math/homography.h"
#include "cl_kernels/math/memory.h"
#include "cl_kernels/math/pyramid.h"
#include "cl_kernels/records/motion.h"

MATH_BEGIN

/// Maps a pixel of the current frame's pyramid level to the same level of the previous frame.
MATH Homography previous_from_current(CameraMotion camera, int level) {
  const float s = to_real(1 << level);
  Homography m = camera.current_from_previous;
  m.h[2] /= s;
  m.h[5] /= s;
  m.h[6] *= s;
  m.h[7] *= s;
  return compose(adjugate(m), shift_by(0.0f, 0.0f));
}

MATH whole was_seen(SamplePoint at, int width, int height) {
  const float last_x = to_real(width - 1), last_y = to_real(height - 1);
  return (at.x >= 0.0f) & (at.y >= 0.0f) & (at.x <= last_x) & (at.y <= last_y);
}

/// Bilinear, at the nearest point of the image.
MATH real sample_near(GLOBAL const uchar* image, int width, int height, SamplePoint at) {
  return sample(image, width, height, clamp(at.x, 0.0f, to_real(width - 1)),
                clamp(at.y, 0.0f, to_real(height - 1)));
}

/// The index of the nearest cell, where rows lie `pitch` apart.
MATH whole nearest_cell(PyramidLevel cells, SamplePoint at, int pitch) {
  return to_whole(clamp(at.y + 0.5f, 0.0f, to_real(cells.height - 1))) * pitch +
         to_whole(clamp(at.x + 0.5f, 0.0f, to_real(cells.width - 1)));
}

/// Whether that cell is set in a mask of one bit a cell.
MATH whole mask_bit_near(GLOBAL const int* mask, PyramidLevel cells, SamplePoint at) {
  const whole bit = nearest_cell(cells, at, (cells.width + 31) / 32 * 32);
  return (gather_whole(mask, bit >> 5) >> (bit & 31) & 1) != 0;
}

MATH_END
