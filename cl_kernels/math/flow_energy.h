// The data and smoothness terms of variational flow, linearised about the current flow.
//
// Arrays hold the nine values of a pixel's 3x3 neighbourhood, row by row. `change` is the second image,
// warped by the flow, minus the first, and `mean` is the mean of the two.
#pragma once

#include "cl_kernels/math/flow_field.h"
#include "cl_kernels/math/median.h"

MATH_BEGIN

/// Weights of the cubic through four values at -1, 0, 1 and 2. It is valid between any two of them, so at the
/// border all four taps can stay inside the image.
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

/// Bicubic, since the blur of bilinear sampling varies with position, which biases flow to integers.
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

/// The 2x2 system (xx xy; xy yy) * step = (u, v) for a pixel's flow increment.
typedef struct {
  real xx, xy, yy, u, v;
} FlowEquation;

MATH FlowEquation with_term(FlowEquation e, real weight, real x, real y, real change) {
  const real wx = weight * x, wy = weight * y;
  e.xx += wx * x;
  e.xy += wx * y;
  e.yy += wy * y;
  e.u -= wx * change;
  e.v -= wy * change;
  return e;
}

// Squares of: the noise level of a gradient, in grey levels per pixel; the residual and the flow difference,
// in pixels, below which the L1 penalty is smoothed; and the inverse of the contrast that counts as an edge.
#define NOISE_SLOPE2 3.0f
#define MIN_MISFIT2 1e-3f
#define MIN_JUMP2 3e-4f
#define PER_EDGE2 0.04f

/// The data term: brightness and gradient constancy. The robust form, of Zimmer, Bruhn and Weickert,
/// normalises each by its own gradient, so that strong edges do not outweigh texture.
MATH FlowEquation image_equation(const real* mean, const real* change, whole is_seen, FlowEnergy energy) {
  const real zero = splat(0.0f), seen = is_seen ? splat(1.0f) : zero;
  const FlowEquation nothing = {zero, zero, zero, zero, zero};
  const real x = 0.5f * (mean[5] - mean[3]), y = 0.5f * (mean[7] - mean[1]), t = change[4];
  if (!energy.robust) return with_term(nothing, energy.brightness * seen, x, y, t);

  const real xx = mean[3] + mean[5] - 2.0f * mean[4], yy = mean[1] + mean[7] - 2.0f * mean[4];
  const real xy = 0.25f * (mean[0] - mean[2] - mean[6] + mean[8]);
  const real xt = 0.5f * (change[5] - change[3]), yt = 0.5f * (change[7] - change[1]);
  const real slope = x * x + y * y + NOISE_SLOPE2;
  const real curvature = 0.5f * (xx * xx + yy * yy) + xy * xy + NOISE_SLOPE2;
  const real by_brightness = energy.brightness * seen * quick_rsqrt(slope * (t * t + MIN_MISFIT2 * slope));
  const real by_gradient =
      energy.gradient * seen * quick_rsqrt(curvature * (xt * xt + yt * yt + MIN_MISFIT2 * curvature));
  return with_term(with_term(with_term(nothing, by_brightness, x, y, t), by_gradient, xx, xy, xt),
                   by_gradient, xy, yy, yt);
}

/// The smoothness weight between two neighbours. It is lower where their flows differ, and across an edge.
MATH real smoothness_weight(real du, real dv, real contrast, FlowEnergy energy) {
  if (!energy.robust) return splat(energy.smoothness);
  return energy.smoothness *
         quick_rsqrt((du * du + dv * dv + MIN_JUMP2) * (1.0f + PER_EDGE2 * contrast * contrast));
}

/// A pixel's step is `inverse` * ((u, v) + the sum of its neighbours' steps times their smoothness weights).
typedef struct {
  real inverse_xx, inverse_xy, inverse_yy, u, v;
  real right_weight, lower_weight;
} CoupledEquation;

enum { coupled_equation_floats = 7 };

MATH CoupledEquation coupled_equation(FlowEquation e, const real* mean, const real* change, const real* u,
                                      const real* v, whole x, int y, FieldLayout layout, FlowEnergy energy) {
  const whole row = (x & 0) + y;
  const whole exists[4] = {row > 0, x > 0, x + 1 < layout.width, row + 1 < layout.height};
  real weights[4], weight_sum = splat(0.01f);  // Damps an otherwise unconstrained pixel.
  UNROLL for (int side = 0; side < 4; ++side) {
    const int i = 2 * side + 1;
    const real du = u[i] - u[4], dv = v[i] - v[4];
    const real weight = smoothness_weight(du, dv, mean[i] - mean[4] - 0.5f * (change[i] - change[4]), energy);
    weights[side] = exists[side] ? weight : splat(0.0f);
    weight_sum += weights[side];
    e.u += weights[side] * du;
    e.v += weights[side] * dv;
  }
  const real scale =
      quick_recip(fmax(e.xx * e.yy - e.xy * e.xy, splat(0.0f)) + weight_sum * (e.xx + e.yy + weight_sum));
  const CoupledEquation coupled = {(e.yy + weight_sum) * scale,
                                   -e.xy * scale,
                                   (e.xx + weight_sum) * scale,
                                   e.u,
                                   e.v,
                                   weights[2],
                                   weights[3]};
  return coupled;
}

/// One step of successive over-relaxation. `pull` is the weighted sum of the neighbours' steps.
MATH Shift relaxed(Shift step, CoupledEquation e, Shift pull) {
  const real u = e.u + pull.u, v = e.v + pull.v;
  step.u += 1.7f * (e.inverse_xx * u + e.inverse_xy * v - step.u);
  step.v += 1.7f * (e.inverse_xy * u + e.inverse_yy * v - step.v);
  return step;
}

/// Adds a step, clamped to the range in which the linearisation holds.
MATH real stepped(real flow, real step) { return flow + clamp(step, -1.5f, 1.5f); }

/// How surely a pixel is seen in both images and has the right flow, from 0 to 1: the warped image is alike
/// but for its brightness, and the flow does not converge, as it does where one surface covers another.
MATH real flow_trust(const real* change, const real* u, const real* v) {
  real sum = splat(0.0f), squares = splat(0.0f);
  UNROLL for (int i = 0; i < 9; ++i) {
    sum += change[i];
    squares += change[i] * change[i];
  }
  const real misfit2 = squares * (1.0f / 9) - sum * sum * (0.7f / 81);
  const real converging = fmin(u[5] - u[3] + v[7] - v[1], splat(0.0f));
  return quick_recip((1.0f + 0.25f * misfit2) * (1.0f + converging * converging));
}

/// A neighbour's weight in a median that pulls the flow's edges to the image's.
MATH real neighbour_weight(real trust, real contrast) {
  const real unlike = 1.0f + contrast * contrast * (1.0f / 196);
  return trust * quick_recip(unlike * unlike);
}

/// The equation for the total flow, not its step, so that a window can sum pixels with different flows.
MATH FlowEquation total_flow_equation(FlowEquation e, real u, real v) {
  e.u += e.xx * u + e.xy * v;
  e.v += e.xy * u + e.yy * v;
  return e;
}

/// A triangular window whose weights sum to 1.
MATH float window_weight(int offset, int radius) {
  return to_real(radius + 1 - absolute(offset)) / to_real((radius + 1) * (radius + 1));
}

/// Lucas and Kanade's solution, from a window's mean `total_flow_equation`.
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
