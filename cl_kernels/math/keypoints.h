// Extrema of the difference of Gaussians, as Lowe (2004) finds and refines them.
#pragma once

#include "cl_kernels/math/scale_space.h"

// Unrolled, the neighbours' offsets would spill AMD's scalar registers.
#ifdef __OPENCL_C_VERSION__
#define NO_UNROLL _Pragma("unroll 1")
#else
#define NO_UNROLL
#endif

MATH_BEGIN

enum { keypoint_border = 5 };

/// Refinement can raise an extremum's strength, so candidates need only this share of the minimum contrast.
#define CANDIDATE_SHARE 0.7f

MATH float difference_at(GLOBAL const float* at, int level_step) { return at[level_step] - at[0]; }

/// Of equal neighbours, the first in memory wins.
MATH int is_extremum(GLOBAL const float* at, int pitch, int level_step) {
  const float own = difference_at(at, level_step), sign = own > 0.0f ? 1.0f : -1.0f;
  NO_UNROLL for (int row = 0; row < 9; ++row) {
    // Its own layer comes first, where most samples fail.
    const int middle = ((row / 3 + 1) % 3 - 1) * level_step + (row % 3 - 1) * pitch;
    int wins = 1;
    UNROLL for (int x = -1; x <= 1; ++x) {
      const int offset = middle + x;
      const float margin = sign * (own - difference_at(at + offset, level_step));
      wins &= offset < 0 ? margin > 0.0f : margin >= 0.0f;
    }
    if (!wins) return 0;
  }
  return 1;
}

/// The peak of the quadratic through a sample and its neighbours.
typedef struct {
  float x, y, layer;  ///< The offset from the sample.
  float value;
  float trace, determinant;  ///< Of the 2x2 Hessian within the layer.
} QuadraticPeak;

MATH QuadraticPeak fit_peak(GLOBAL const float* at, int pitch, int level_step) {
#define AT(x, y, layer) difference_at(at + (layer)*level_step + (y)*pitch + (x), level_step)
  const float own = AT(0, 0, 0);
  const float gx = 0.5f * (AT(1, 0, 0) - AT(-1, 0, 0)), xx = AT(1, 0, 0) + AT(-1, 0, 0) - 2.0f * own;
  const float gy = 0.5f * (AT(0, 1, 0) - AT(0, -1, 0)), yy = AT(0, 1, 0) + AT(0, -1, 0) - 2.0f * own;
  const float gs = 0.5f * (AT(0, 0, 1) - AT(0, 0, -1)), ss = AT(0, 0, 1) + AT(0, 0, -1) - 2.0f * own;
  const float xy = 0.25f * ((AT(1, 1, 0) + AT(-1, -1, 0)) - (AT(-1, 1, 0) + AT(1, -1, 0)));
  const float xs = 0.25f * ((AT(1, 0, 1) + AT(-1, 0, -1)) - (AT(-1, 0, 1) + AT(1, 0, -1)));
  const float ys = 0.25f * ((AT(0, 1, 1) + AT(0, -1, -1)) - (AT(0, -1, 1) + AT(0, 1, -1)));
#undef AT
  const float a = yy * ss - ys * ys, b = xs * ys - xy * ss, c = xy * ys - xs * yy;
  const float d = xx * ss - xs * xs, e = xy * xs - xx * ys, f = xx * yy - xy * xy;
  const float scale = -1.0f / (xx * a + xy * b + xs * c);
  QuadraticPeak peak;
  peak.x = scale * (a * gx + b * gy + c * gs);
  peak.y = scale * (b * gx + d * gy + e * gs);
  peak.layer = scale * (c * gx + e * gy + f * gs);
  peak.value = own + 0.5f * (gx * peak.x + gy * peak.y + gs * peak.layer);
  peak.trace = xx + yy;
  peak.determinant = f;
  return peak;
}

/// The limit is above 0.5, so that a peak midway between two samples does not oscillate between them.
MATH int step_towards(float offset) { return offset > 0.6f ? 1 : offset < -0.6f ? -1 : 0; }

/// The refined keypoint at a sample. Its strength is 0 if the sample is no extremum, weak, or on an edge.
MATH Keypoint keypoint_at(GLOBAL const float* space, Octave octave, int x, int y, int layer,
                          KeypointRule rule) {
  const int level_step = level_floats(octave);
  Keypoint keypoint = {0.0f, 0.0f, 0.0f, 0.0f, 0.0f, 0};
  if (!is_extremum(space + level_offset(octave, layer) + y * octave.pitch + x, octave.pitch, level_step))
    return keypoint;

  for (int attempt = 0; attempt < 5; ++attempt) {
    const QuadraticPeak peak =
        fit_peak(space + level_offset(octave, layer) + y * octave.pitch + x, octave.pitch, level_step);
    const int next_layer = clamp(layer + step_towards(peak.layer), 1, (int)octave_layers);
    if (step_towards(peak.x) != 0 || step_towards(peak.y) != 0 || next_layer != layer) {
      x += step_towards(peak.x);
      y += step_towards(peak.y);
      layer = next_layer;
      if (min(min(x, y), min(octave.width - 1 - x, octave.height - 1 - y)) < keypoint_border) break;
      continue;
    }
    const float bound = (rule.edge_ratio + 1.0f) * (rule.edge_ratio + 1.0f) * peak.determinant;
    if (fabs(peak.layer) < 0.6f && fabs(peak.value) >= rule.contrast &&
        peak.trace * peak.trace * rule.edge_ratio < bound) {
      keypoint.x = octave.origin_x + (to_real(x) + peak.x) * octave.step;
      keypoint.y = octave.origin_y + (to_real(y) + peak.y) * octave.step;
      keypoint.scale = BASE_SIGMA * octave.step *
                       exp((to_real(layer) + peak.layer) * (0.69314718f / to_real(octave_layers)));
      keypoint.strength = fabs(peak.value);
      keypoint.level = octave.index * octave_levels + layer;
    }
    break;
  }
  return keypoint;
}

/// Strongest first, and then in reading order.
MATH int comes_before(Keypoint a, Keypoint b) {
  return a.strength != b.strength ? a.strength > b.strength
         : a.y != b.y             ? a.y < b.y
         : a.x != b.x             ? a.x < b.x
                                  : a.scale < b.scale;
}

MATH_END
