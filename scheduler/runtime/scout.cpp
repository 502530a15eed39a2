#include "scheduler/runtime/scout.hpp"

namespace marey::detail {
namespace {

/// One frame for each lane to warm it, and then as many as it would have in flight.
void rehearse(Deployment& deployment, const Scout& scout, const std::stop_token& stop) {
  deployment.write_states(scout.states);
  std::int64_t number = 0;
  for (const int count : {1, std::clamp(scout.review.in_flight, 3, frames_in_flight)}) {
    std::vector<std::future<Results>> results;
    while (!stop.stop_requested() && std::ssize(results) < count * std::ssize(deployment.layout())) {
      const auto order = std::make_shared<Order>();
      order->inputs = scout.frames[number % std::ssize(scout.frames)];
      order->number = number++;
      order->is_rehearsal = true;
      results.push_back(order->promise->get_future());
      deployment.submit(order);
      if (scout.review.in_flight == 1) results.back().wait();
    }
    for (auto& result : results) result.get();
  }
}

}  // namespace

Scout::Finding Scout::search(const std::stop_token& stop) const {
  if (review.starts_afresh) timings.forget_beyond(review.current);
  Finding finding;
  Costs costs = timings.costs();
  const auto set_up_and_rehearse = [&](const Layout& layout) {
    finding.promising.reset();
    if (stop.stop_requested()) return false;
    try {
      finding.promising = std::make_shared<Deployment>(machine, work, layout, timings, listener);
      rehearse(*finding.promising, *this, stop);
    } catch (const DeviceFault& fault) {
      machine.warnings->tell_of_trouble(fault, "a placement that might be faster");
      finding.unfit = layout;
      return false;
    } catch (...) {
      finding.unfit = layout;
      return false;
    }
    costs = timings.costs();
    finding.promising->deal_by(work, costs);
    return true;
  };
  if (!review.choose(Planner(work, costs, devices, review.in_flight), set_up_and_rehearse))
    finding.promising.reset();
  return finding;
}

}  // namespace marey::detail
