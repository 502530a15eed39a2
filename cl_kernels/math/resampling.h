// Annealing. Weights are 2^(-beta * cost), with beta found by bisection so that a given share of the
// particles survives: (sum w)^2 / (count * sum w^2), Deutscher and Reid's survival rate.
#pragma once

#include "cl_kernels/math/proposals.h"

MATH_BEGIN

enum { beta_bisections = 10 };

/// The search runs over log2(beta), from -2 to 22.
#define FIRST_LOG_BETA 10.0f
#define FIRST_LOG_BETA_STEP 6.0f

/// Clamps a cost to [0, 1e6]. NaN becomes 1e6.
MATH real clamped_cost(real cost) {
  return cost > 0.0f ? fmin(cost, splat(1e6f)) : cost <= 0.0f ? splat(0.0f) : splat(1e6f);
}

/// 2^-x for x >= 0, to 0.1%, from exact steps and a cubic.
MATH real exp2_negative(real x) {
  const real capped = fmin(x, splat(60.0f));
  const whole halvings = to_whole(capped);
  const real f = capped - to_real(halvings);
  return real_of_bits((word)(127 - halvings) << 23) * (1.0f + f * (-0.69143f + f * (0.23083f - 0.0394f * f)));
}

MATH float beta_of(float log_beta) { return FIRST_LANE(exp2_negative(splat(22.0f - log_beta))) * 4194304.0f; }

MATH float next_log_beta(float log_beta, int bisection, float sum, float sum_of_squares,
                         float wanted_survivors) {
  const float step = FIRST_LOG_BETA_STEP / to_real(1 << bisection);
  return sum * sum > wanted_survivors * sum_of_squares ? log_beta + step : log_beta - step;
}

/// A particle's weight as an integer, so that running sums are exact.
MATH whole integer_weight(real excess_cost, float beta) {
  return to_whole(exp2_negative(beta * excess_cost) * 32768.0f);
}

/// Systematic resampling: of `count` evenly spaced marks, how many lie below a running weight.
MATH int marks_below(int running, int total, int count) {
  return running == total ? count
                          : min(to_whole(to_real(running) * (to_real(count) / to_real(total)) + 0.5f), count);
}

/// Writes one value of the next state. The root's turn goes into its rest rotation instead.
MATH void advance_value(GLOBAL const BodyState* state, int dof, float value, GLOBAL BodyState* next) {
  next->step[dof] = state->boldness > 0.0f ? 0.0f : value - state->values[dof];
  next->values[dof] = dof >= root_turn && dof < root_dofs ? 0.0f : value;
}

MATH void advance_root(GLOBAL const BodyState* state, Vec3 turn, GLOBAL BodyState* next) {
  const Quaternion q = product(shared_quaternion(state->root), swing_and_twist(turn));
  const real scale = 1.0f / quick_sqrt(q.w * q.w + dot3(q.v, q.v));
  next->root[0] = FIRST_LANE(q.w * scale);
  next->root[1] = FIRST_LANE(q.v.x * scale);
  next->root[2] = FIRST_LANE(q.v.y * scale);
  next->root[3] = FIRST_LANE(q.v.z * scale);
  next->boldness = state->boldness > 0.75f ? 0.5f * state->boldness : 0.0f;
  next->key = random_key(state->key, ~1U);
}

MATH_END
