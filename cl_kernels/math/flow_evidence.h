// Evidence of motion from dense flow, carried along that flow from frame to frame.
#pragma once

#include "cl_kernels/math/difference.h"
#include "cl_kernels/math/flow_field.h"

MATH_BEGIN

/// The current frame's weight in the running evidence. It is 1 after a cut, as nothing carries over.
MATH float fresh_share(CameraMotion earlier) { return earlier.status == camera_unknown ? 1.0f : 0.2f; }

/// From 0 where the camera's motion explains the flow, to 1 where it clearly does not. The tolerance grows
/// with the camera's motion, as parallax does.
MATH real departure(Shift flow, SamplePoint by_camera, real x, real y) {
  const real u = by_camera.x - x, v = by_camera.y - y;
  const real apart = quick_sqrt((flow.u - u) * (flow.u - u) + (flow.v - v) * (flow.v - v));
  return clamp(apart * quick_recip(0.5f + 0.08f * quick_sqrt(u * u + v * v)) - 0.5f, 0.0f, 1.0f);
}

/// Flow that differs from the camera's is weak evidence by itself, which fills untextured objects. A change
/// that the flow cannot explain either, as on water, counts for less. `flow` points into the previous frame.
MATH whole flow_evidence(GLOBAL const uchar* previous, GLOBAL const uchar* carried, int width, int height,
                         real now, real difference, Shift flow, SamplePoint by_camera, real x, real y,
                         float gain, float share) {
  const real from_x = clamp(x + flow.u, 0.0f, to_real(width - 1)),
             from_y = clamp(y + flow.v, 0.0f, to_real(height - 1));
  const real unexplained = fabs(now - gain * sample(previous, width, height, from_x, from_y));
  const real fresh =
      clamp(difference + to_real(evidence_per_grey) * (3.5f - 0.7f * unexplained), 0.0f, 168.0f);
  const real both = blend(sample(carried, width, height, from_x, from_y), fresh, splat(share));
  return to_whole(departure(flow, by_camera, x, y) * both + 0.5f);
}

MATH_END
