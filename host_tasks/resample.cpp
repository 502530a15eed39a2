#include "cl_kernels/math/resampling.h"
#include "host_tasks/body.hpp"
#include "host_tasks/simd.hpp"

namespace marey::host {

using namespace math;

template <>
void resample<this_isa>(HostContext& host, const float* costs, int count, float survival, int* survivors) {
  const auto excess = host.scratch<real>(pieces(count, lanes));
  real min_cost = splat(1e30f);
  for (int first = 0; first < count; first += lanes) {
    excess[first / lanes] = lane_indices(first) < count ? clamped_cost(load(costs + first)) : splat(1e30f);
    min_cost = fmin(min_cost, excess[first / lanes]);
  }
  for (real& cost : excess) cost -= min_of_lanes(min_cost);
  for (survivors[0] = 0; excess[survivors[0] / lanes][survivors[0] % lanes] > 0.0f;) ++survivors[0];

  float log_beta = FIRST_LOG_BETA;
  for (int bisection = 0; bisection < beta_bisections; ++bisection) {
    const float beta = beta_of(log_beta);
    real sum{}, sum_of_squares{};
    for (const real cost : excess) {
      const real weight = exp2_negative(beta * cost);
      sum += weight;
      sum_of_squares += weight * weight;
    }
    log_beta = next_log_beta(log_beta, bisection, sum_of_lanes(sum), sum_of_lanes(sum_of_squares),
                             survival * to_real(count));
  }

  const auto weights = host.scratch<whole>(std::ssize(excess));
  int total = 0;
  for (std::size_t i = 0; i < excess.size(); ++i)
    total += sum_of_lanes(weights[i] = integer_weight(excess[i], beta_of(log_beta)));
  for (int particle = 0, running = 0, mark = 0; particle < count; ++particle) {
    running += weights[particle / lanes][particle % lanes];
    for (const int end = marks_below(running, total, count); mark < end; ++mark)
      survivors[1 + mark] = particle;
  }
}

}  // namespace marey::host
