// One group anneals and resamples a batch, so the loop over layers never leaves the device.
//
// EACH: the number of particles for each item, which holds their costs in registers.
#define GROUP 256
#include "cl_kernels/group/collectives.h"
#include "cl_kernels/math/resampling.h"

kernel_of(GROUP, 1) void resample(global const float* costs, int count, float survival,
                                  global int* survivors) {
  local float sum_scratch[SUM_SCRATCH(2)] __attribute__((aligned(16)));
  local int scratch[SCAN_SCRATCH];
  local int min_bits, best;
  const int first = get_local_id(0) * EACH;

  // Find the first particle with the lowest cost. Non-negative floats compare like their bits.
  if (first == 0) min_bits = best = INT_MAX;
  SYNC();
  float excess[EACH];
  float min_cost = MAXFLOAT;
  for (int i = 0; i < EACH; ++i) {
    excess[i] = first + i < count ? clamped_cost(costs[first + i]) : MAXFLOAT;
    min_cost = fmin(min_cost, excess[i]);
  }
  atomic_min(&min_bits, as_int(min_cost));
  SYNC();
  for (int i = 0; i < EACH; ++i) {
    excess[i] -= as_float(min_bits);
    if (excess[i] == 0.0f) atomic_min(&best, first + i);
  }

  float log_beta = FIRST_LOG_BETA;
  for (int bisection = 0; bisection < beta_bisections; ++bisection) {
    const float beta = beta_of(log_beta);
    float sums[2] = {0.0f, 0.0f};
    for (int i = 0; i < EACH; ++i) {
      const float weight = exp2_negative(beta * excess[i]);
      sums[0] += weight;
      sums[1] += weight * weight;
    }
    group_sums(sums, 2, sum_scratch, 2);
    log_beta = next_log_beta(log_beta, bisection, sums[0], sums[1], survival * count);
  }

  const float beta = beta_of(log_beta);
  int mine = 0, total;
  for (int i = 0; i < EACH; ++i) mine += integer_weight(excess[i], beta);
  int running = group_scan(mine, &total, scratch);
  int mark = marks_below(running, total, count);
  for (int i = 0; i < EACH; ++i) {
    running += integer_weight(excess[i], beta);
    for (const int end = marks_below(running, total, count); mark < end; ++mark)
      survivors[1 + mark] = first + i;
  }
  if (first == 0) survivors[0] = best;
}
