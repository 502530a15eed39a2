// What two images ask of the flow, linearised about its present value.
//
// A "surround" is the nine values of a pixel's 3x3 neighbourhood, row by row. `change` is the second image,
// warped by the flow, less the first, and `mean` is the mean of the two.
#pragma once

#include "cl_kernels/math/flow_field.h"

MATH_BEGIN

/// The cubic through four values at -1, 0, 1 and 2. It holds between any of them, so at the image's
/// border the four can stay inside.
typedef struct {
  whole first;
  real weights[4];
} Cubic;

MATH Cubic cubic_at(real position, int length) {
  const real inside = clamp(position, 0.0f, to_real(length - 1));
  const whole second = to_whole(clamp(inside, 1.0f, to_real(length - 3)));
  const real t = inside - to_real(second);
  const real inner = (1.0f / 6) * t * (t - 1.0f), outer = 0.5f * (t + 1.0f) * (t - 2.0f);
  const Cubic cubic = {second - 1, {inner * (2.0f - t), outer * (t - 1.0f), -outer * t, inner * (t + 1.0f)}};
  return cubic;
}

/// Linear interpolation blurs by an amount that varies with the position, and so draws flow to whole pixels.
MATH real sample_cubic(GLOBAL const uchar* image, int width, int height, real x, real y) {
  const Cubic across = cubic_at(x, width), down = cubic_at(y, height);
  const whole first = down.first * width + across.first;
  real sum = splat(0.0f);
  UNROLL for (int row = 0; row < 4; ++row) {
    const whole four = gather_four_bytes(image + row * width, first);
    real along = splat(0.0f);
    UNROLL for (int i = 0; i < 4; ++i) along += across.weights[i] * to_real(four >> 8 * i & 255);
    sum += down.weights[row] * along;
  }
  return sum;
}

/// (xx xy; xy yy) times the flow's step is (u, v).
typedef struct {
  real xx, xy, yy, u, v;
} FlowEquation;

MATH FlowEquation with_term(FlowEquation e, real weight, real x, real y, real change) {
  const real wx = weight * x, wy = weight * y;
  e.xx += wx * x, e.xy += wx * y, e.yy += wy * y, e.u -= wx * change, e.v -= wy * change;
  return e;
}

// Squares of: a slope that is only noise, in grey levels a pixel; the misfit and the jump, in pixels, below
// which an absolute value is rounded off; and one over the contrast that counts as an edge.
#define NOISE_SLOPE2 8.0f
#define MIN_MISFIT2 1e-3f
#define MIN_JUMP2 4e-4f
#define PER_EDGE2 0.02f

/// Constant brightness and a constant gradient. The robust form, of Zimmer, Bruhn and Weickert, divides
/// each by its own slope, so that strong edges do not outvote texture.
MATH FlowEquation image_equation(const real* mean, const real* change, whole is_seen, FlowEnergy energy) {
  const real zero = splat(0.0f), seen = is_seen ? splat(1.0f) : zero;
  const FlowEquation nothing = {zero, zero, zero, zero, zero};
  const real x = 0.5f * (mean[5] - mean[3]), y = 0.5f * (mean[7] - mean[1]), t = change[4];
  if (!energy.robust) return with_term(nothing, energy.brightness * seen, x, y, t);

  const real xx = mean[3] + mean[5] - 2.0f * mean[4], yy = mean[1] + mean[7] - 2.0f * mean[4];
  const real xy = 0.25f * (mean[0] - mean[2] - mean[6] + mean[8]);
  const real xt = 0.5f * (change[5] - change[3]), yt = 0.5f * (change[7] - change[1]);
  const real slope = x * x + y * y + NOISE_SLOPE2;
  const real bend = 0.5f * (xx * xx + yy * yy) + xy * xy + NOISE_SLOPE2;
  const real by_brightness = energy.brightness * seen * quick_rsqrt(slope * (t * t + MIN_MISFIT2 * slope));
  const real by_gradient =
      energy.gradient * seen * quick_rsqrt(bend * (xt * xt + yt * yt + MIN_MISFIT2 * bend));
  return with_term(with_term(with_term(nothing, by_brightness, x, y, t), by_gradient, xx, xy, xt),
                   by_gradient, xy, yy, yt);
}

/// How firmly two neighbours' flows are tied. They may part where they already differ, and across an edge.
MATH real tie_between(real du, real dv, real contrast, FlowEnergy energy) {
  if (!energy.robust) return splat(energy.smoothness);
  return energy.smoothness *
         quick_rsqrt((du * du + dv * dv + MIN_JUMP2) * (1.0f + PER_EDGE2 * contrast * contrast));
}

/// A pixel's step is `inverse` times the sum of (u, v) and of its neighbours' steps by their ties.
typedef struct {
  real inverse_xx, inverse_xy, inverse_yy, u, v;
  real right_tie, lower_tie;
} TiedEquation;

enum { tied_numbers = 7 };

MATH TiedEquation tied_equation(FlowEquation e, const real* mean, const real* change, const real* u,
                                const real* v, whole x, int y, FieldLayout layout, FlowEnergy energy) {
  const whole row = (x & 0) + y;
  const whole exists[4] = {row > 0, x > 0, x + 1 < layout.width, row + 1 < layout.height};
  real ties[4], all_ties = splat(0.01f);  // Damps a pixel that nothing else holds.
  UNROLL for (int side = 0; side < 4; ++side) {
    const int i = 2 * side + 1;
    const real du = u[i] - u[4], dv = v[i] - v[4];
    const real tie = tie_between(du, dv, mean[i] - mean[4] - 0.5f * (change[i] - change[4]), energy);
    ties[side] = exists[side] ? tie : splat(0.0f);
    all_ties += ties[side], e.u += ties[side] * du, e.v += ties[side] * dv;
  }
  const real scale =
      quick_recip(fmax(e.xx * e.yy - e.xy * e.xy, splat(0.0f)) + all_ties * (e.xx + e.yy + all_ties));
  const TiedEquation tied = {
      (e.yy + all_ties) * scale, -e.xy * scale, (e.xx + all_ties) * scale, e.u, e.v, ties[2], ties[3]};
  return tied;
}

/// Over-relaxation. `pull` is the sum of the neighbours' steps by their ties.
MATH Shift relaxed(Shift step, TiedEquation e, Shift pull) {
  const real u = e.u + pull.u, v = e.v + pull.v;
  step.u += 1.7f * (e.inverse_xx * u + e.inverse_xy * v - step.u);
  step.v += 1.7f * (e.inverse_xy * u + e.inverse_yy * v - step.v);
  return step;
}

/// The linearisation holds only so far.
MATH real stepped(real flow, real step) { return flow + clamp(step, -1.5f, 1.5f); }

/// For the flow itself and not its step, so that pixels with different flows can share a window.
MATH FlowEquation whole_flow_equation(FlowEquation e, real u, real v) {
  e.u += e.xx * u + e.xy * v, e.v += e.xy * u + e.yy * v;
  return e;
}

/// A tent, which sums to 1.
MATH float window_weight(int offset, int radius) {
  return to_real(radius + 1 - max(offset, -offset)) / to_real((radius + 1) * (radius + 1));
}

/// Lucas and Kanade's solution, from a window's mean `whole_flow_equation`.
MATH Shift window_flow(FlowEquation e, Shift flow) {
  const real u = e.u - e.xx * flow.u - e.xy * flow.v, v = e.v - e.xy * flow.u - e.yy * flow.v;
  const real damping = 0.5f + 0.02f * (e.xx + e.yy);
  const real xx = e.xx + damping, yy = e.yy + damping;
  const real scale = quick_recip(xx * yy - e.xy * e.xy);
  const Shift solved = {stepped(flow.u, scale * (yy * u - e.xy * v)),
                        stepped(flow.v, scale * (xx * v - e.xy * u))};
  return solved;
}

MATH_END
