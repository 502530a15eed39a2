// Middlebury's colour wheel: the hue is the flow's direction, and the saturation grows with its length.
#pragma once

#include "cl_kernels/math/direction.h"
#include "cl_kernels/math/pixels.h"
#include "cl_kernels/records/overlay.h"

MATH_BEGIN

MATH real hue_ramp(real hue, float zero_at, float one_at) {
  return clamp((hue - zero_at) * (1.0f / (one_at - zero_at)), 0.0f, 1.0f);
}

/// Of the wheel's 55 steps, hues that the eye tells apart well get more.
MATH whole wheel_colour(real u, real v, float full_px) {
  const real hue = 55.0f * direction_in_turns(u, v);
  const real saturation = 255.0f * fmin(quick_sqrt(u * u + v * v) * (1.0f / full_px), splat(1.0f));
  const real blue = fmin(hue_ramp(hue, 21.0f, 25.0f), hue_ramp(hue, 55.0f, 49.0f)),
             green = fmin(hue_ramp(hue, 0.0f, 15.0f), hue_ramp(hue, 36.0f, 25.0f)),
             red = fmax(hue_ramp(hue, 21.0f, 15.0f), hue_ramp(hue, 36.0f, 49.0f));
  return rounded_byte(255.0f - saturation * (1.0f - blue)) |
         rounded_byte(255.0f - saturation * (1.0f - green)) << 8 |
         rounded_byte(255.0f - saturation * (1.0f - red)) << 16;
}

/// The bins begin at 1 px, and there are 32 for each doubling of the squared length.
MATH int flow_length_bin(FlowVector flow) {
  const float squared = fmax(flow.u * flow.u + flow.v * flow.v, 1.0f);
  return min((int)((bits_of(squared) - bits_of(1.0f)) >> 18), (int)flow_length_bins - 1);
}

MATH int flow_sample_count(int length) { return (length + flow_sample_spacing - 1) / flow_sample_spacing; }

/// `bin` holds the 99th percentile. The scale follows that slowly enough not to flicker, once it has settled.
MATH FlowScale next_flow_scale(FlowScale last, int bin, int settling_frames) {
  const float longest = sqrt(real_of_bits(bits_of(1.0f) + ((uint)bin << 18)));
  const FlowScale next = {
      last.frames < settling_frames ? longest : last.full_px + 0.1f * (longest - last.full_px),
      min(last.frames + 1, settling_frames)};
  return next;
}

MATH_END
