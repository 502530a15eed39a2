#include "scheduler/policy/forecast.hpp"

namespace marey::detail {
namespace {

/// The time that a frame occupies each serial resource: the host, and each device's queues and the thread
/// that fills them.
using Resource = std::tuple<Site, Activity, int>;
using Loads = std::map<Resource, double>;

double heaviest(const Loads& loads) {
  double max_us = 0;
  for (const auto& [resource, us] : loads) max_us = std::max(max_us, us);
  return max_us;
}

class LaneForecast {
 public:
  LaneForecast(const Work& work, const Costs& costs, const Assignment& assignment)
      : schedule_(work, assignment, compute_queues_of(costs.sites())) {
    for (const Step& step : schedule_.steps) add(step, costs);

    // Simulate a few frames with unlimited resources, so that only state delays them. A cycle through state
    // may span two frames.
    std::array<double, 6> ends_us{};
    for (double& end_us : ends_us) {
      earlier_us_ = std::exchange(finish_us_, std::vector<double>(schedule_.steps.size(), -1));
      for (int step = 0; step < std::ssize(finish_us_); ++step) end_us = std::max(end_us, finish_us(step));
    }
    latency_us = std::max(ends_us.front(), heaviest(loads));
    loop_us = (ends_us[5] - ends_us[3]) / 2;
  }

  Loads loads;
  double latency_us = 0;
  double loop_us = 0;

 private:
  void add(const Step& step, const Costs& costs) {
    const SiteTraits& traits = costs.sites()[step.site];
    const bool is_transfer = step.calls.empty();
    double work_us = is_transfer ? costs.transfer_us(step.activity, step.site, step.bytes) : 0;
    double launching_us = 0;
    for (const Step::Call call : step.calls) {
      work_us += costs.call_us(call);
      launching_us += costs.launching_us(call.task, step.site);
    }
    const double busy_us = std::max(work_us, is_transfer ? traits.launch_us : launching_us);
    const bool is_hosts = step.site == host_site || traits.uses_host_cores;
    loads[is_hosts ? Resource{host_site, Activity::host, 0}
                   : Resource{step.site, step.activity, step.queue}] += busy_us;
    // A driver takes one call at a time, so each transfer also holds up the launches.
    if (is_transfer && !is_hosts) loads[{step.site, Activity::compute, 0}] += traits.launch_us;
    if (!is_hosts) loads[{step.site, Activity::host, 0}] += is_transfer ? traits.launch_us : launching_us;
    delay_us_.push_back(busy_us + (is_transfer ? traits.crossing_us : 0));
  }

  double finish_us(int step) {
    if (finish_us_[step] >= 0) return finish_us_[step];
    double start_us = 0;
    for (const auto [needed, lag] : schedule_.steps[step].needs)
      start_us = std::max(start_us, lag == 0              ? finish_us(needed)
                                    : earlier_us_.empty() ? 0
                                                          : earlier_us_[needed]);
    return finish_us_[step] = start_us + delay_us_[step];
  }

  Schedule schedule_;
  std::vector<double> delay_us_;
  std::vector<double> finish_us_;
  std::vector<double> earlier_us_;
};

}  // namespace

Forecast forecast(const Work& work, const Costs& costs, const Layout& layout, int in_flight) {
  // Each lane takes frames at its own rate; a shared resource, such as the host, carries the load of all
  // lanes.
  double rate = 0;
  double latency_us = 0;
  Loads shared;
  for (const Assignment& assignment : layout) {
    const LaneForecast lane(work, costs, assignment);
    const double lane_rate = 1 / std::max({heaviest(lane.loads), lane.loop_us, 1e-3});
    rate += lane_rate;
    latency_us = std::max(latency_us, lane.latency_us);  // Callers take their results in order.
    for (const auto& [resource, us] : lane.loads) shared[resource] += lane_rate * us;
  }
  return {std::max({1 / rate, heaviest(shared) / rate, latency_us / in_flight}), latency_us};
}

}  // namespace marey::detail
