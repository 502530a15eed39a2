#include "scheduler/runtime/layout_search.hpp"

namespace marey::detail {
namespace {

/// One frame for each lane to warm it, and then as many as it would have in flight.
void dry_run(Deployment& deployment, const LayoutSearch& search, const std::stop_token& stop) {
  deployment.write_states(search.states);
  std::int64_t number = 0;
  for (const int count : {1, std::clamp(search.review.in_flight, 3, frames_in_flight)}) {
    std::vector<std::future<Results>> results;
    while (!stop.stop_requested() && std::ssize(results) < count * std::ssize(deployment.layout())) {
      const auto request = std::make_shared<FrameRequest>();
      request->inputs = search.frames[number % std::ssize(search.frames)];
      request->number = number++;
      request->is_dry_run = true;
      results.push_back(request->promise->get_future());
      deployment.submit(request);
      if (search.review.in_flight == 1) results.back().wait();
    }
    for (auto& result : results) result.get();
  }
}

}  // namespace

LayoutSearch::Result LayoutSearch::run(const std::stop_token& stop) const {
  if (review.discards_stale_times) timings.discard_times_outside(review.current);
  Result result;
  Costs costs = timings.costs();
  const auto set_up_and_dry_run = [&](const Layout& layout) {
    result.candidate.reset();
    if (stop.stop_requested()) return false;
    try {
      result.candidate = std::make_shared<Deployment>(machine, work, layout, timings, listener);
      dry_run(*result.candidate, *this, stop);
    } catch (const UnfitTask& unfit) {
      // Memory is no reason to give up a task: it may be short only while two layouts are set up.
      if (!unfit.suspects.contains(lack_of_memory)) result.wrong_task = unfit;
      result.failed = layout;
      return false;
    } catch (const DeviceFault& fault) {
      machine.warnings->warn_of_minor_fault(fault, "a placement that might be faster");
      result.failed = layout;
      return false;
    } catch (...) {
      result.failed = layout;
      return false;
    }
    costs = timings.costs();
    result.candidate->balance_by(work, costs);
    return true;
  };
  if (!review.choose(Planner(work, costs, devices, review.in_flight), set_up_and_dry_run))
    result.candidate.reset();
  return result;
}

}  // namespace marey::detail
