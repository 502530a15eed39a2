// How much a pixel changed once the camera's own motion is taken out.
#pragma once

#include "cl_kernels/math/camera_motion.h"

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

/// Marks a pixel outside the previous frame. It also enters its neighbours' gradients, which only makes
/// `unexplained_change` stricter there.
#define UNSEEN (-1.0f)

MATH whole was_seen(SamplePoint at, int width, int height) {
  const float last_x = to_real(width - 1), last_y = to_real(height - 1);
  return (at.x >= 0.0f) & (at.y >= 0.0f) & (at.x <= last_x) & (at.y <= last_y);
}

/// The alignment error to tolerate, in pixels. It grows with the camera's motion, as parallax does.
MATH real alignment_slack(SamplePoint at, real x, real y, float max_slack) {
  const real moved = quick_sqrt((at.x - x) * (at.x - x) + (at.y - y) * (at.y - y));
  return max_slack * fmin(0.25f + 0.5f * moved, splat(1.0f));
}

/// The change that a misalignment by `slack` cannot explain. Each image comes as its centre, left,
/// right, upper and lower pixel.
MATH real unexplained_change(const real* now, const real* before, real slack) {
  const real slope_now = (now[2] - now[1]) * (now[2] - now[1]) + (now[4] - now[3]) * (now[4] - now[3]);
  const real slope_before =
      (before[2] - before[1]) * (before[2] - before[1]) + (before[4] - before[3]) * (before[4] - before[3]);
  const real change = fabs(now[0] - before[0]) - 0.5f * slack * quick_sqrt(fmin(slope_now, slope_before));
  return before[0] < 0.0f ? splat(0.0f) : clamp(change, 0.0f, 255.0f / to_real(evidence_per_grey));
}

/// The evidence of motion, from the sum of the changes in a 3x3 neighbourhood.
MATH whole evidence_of(real sum) { return to_whole(sum * (to_real(evidence_per_grey) / 9.0f) + 0.5f); }

MATH_END
