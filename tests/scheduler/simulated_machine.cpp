#include "tests/scheduler/simulated_machine.hpp"

#include <cmath>

namespace marey::test {
namespace {

using detail::Layout;
using detail::Step;

constexpr int simulated_depth = 4;
constexpr double simulated_crossing_us = 20;

detail::Work chain_of(std::size_t input_bytes, const std::vector<SimulatedTask>& tasks, bool carries_state) {
  using detail::Origin;
  detail::GraphNodes graph;
  graph.values.push_back({"input", Origin::input, input_bytes});
  const int count = static_cast<int>(tasks.size());
  for (int i = 0; i < count; ++i) {
    const SimulatedTask& task = tasks[i];
    graph.values.push_back({task.name, Origin::task, task.output_bytes, i});
    graph.tasks.push_back({task.name,
                           task.dop,
                           {i, i + 1},
                           1,
                           task.splits ? Split::evenly(64, task.output_bytes / 64) : Split{},
                           [](auto&&...) {},
                           [](auto&&...) {}});
  }
  if (carries_state) {
    graph.values.push_back({"state", Origin::state, tasks.back().output_bytes, count});
    graph.tasks.back().ports = {count - 1, count + 1, count};
    graph.tasks.back().input_count = 2;
  }
  return {graph, {{count}}, {}};
}

/// What an engine with no profile assumes.
std::vector<detail::SiteTraits> assumed_traits(const std::vector<SimulatedDevice>& devices) {
  std::vector<detail::SiteTraits> traits{{.name = "host", .speed = 8}};
  const Tuning usual;
  for (const SimulatedDevice& device : devices)
    traits.push_back({"device", device.is_cpu ? 2.4 : 24, device.is_cpu, usual.launch_us, usual.crossing_us,
                      usual.transfer_gb_s * 1e3});
  return traits;
}

}  // namespace

SimulatedRun::SimulatedRun(std::size_t input_bytes, std::vector<SimulatedTask> all_tasks,
                           std::vector<SimulatedDevice> all_devices, bool carries_state)
    : tasks(std::move(all_tasks)),
      devices(std::move(all_devices)),
      work_(chain_of(input_bytes, tasks, carries_state)),
      costs_(work_, assumed_traits(devices)) {
  while (sites_.size() < devices.size()) sites_.push_back(static_cast<int>(sites_.size()) + 1);
  layout = place_by_rule(work_, Placement::automatic, sites_).layout;
  learner_.emplace(layout);
}

double SimulatedRun::call_us(Step::Call call) const {
  const double host_us = tasks[call.task].host_us * share_of(work_.graph.tasks[call.task], call.part);
  if (call.part.site == detail::host_site) return host_us;
  const double filled = std::min(static_cast<double>(tasks[call.task].dop) / 1e4, 1.0);
  return 3 + host_us / (devices[call.part.site - 1].speed * filled);
}

double SimulatedRun::step_us(const Step& step) const {
  if (step.value >= 0) return 3 + static_cast<double>(step.bytes) / devices[step.site - 1].bytes_per_us;
  double us = 0;
  for (const Step::Call call : step.calls)
    us += std::max(call_us(call), step.site == detail::host_site ? 0 : devices[step.site - 1].launch_us);
  return us;
}

double SimulatedRun::frame_us(const Layout& other) const {
  struct Frame {
    const detail::Schedule* schedule;
    std::vector<double> ends_us;  ///< Negative until the step has been given its time.
    double start_us;
  };
  std::vector<detail::Schedule> lanes;
  for (const auto& assignment : other) lanes.emplace_back(work_, assignment);
  const int depth = simulated_depth * (work_.carries_state ? 1 : static_cast<int>(devices.size()));
  constexpr int frame_count = 96;

  std::vector<Frame> frames;
  std::vector<double> frame_ends_us;
  std::map<std::pair<int, Activity>, double> free_us;
  const auto resource = [&](const Step& step) {
    const bool is_hosts = step.site == detail::host_site || devices[step.site - 1].is_cpu;
    return is_hosts ? std::pair{0, Activity::host} : std::pair{step.site, step.activity};
  };
  const auto ready_us = [&](std::size_t frame, const Step& step) {
    double us = std::max(frames[frame].start_us, free_us[resource(step)]);
    for (const auto [needed, lag] : step.needs) {
      const double end_us = frame < static_cast<std::size_t>(lag) ? 0 : frames[frame - lag].ends_us[needed];
      us = std::max(us, end_us < 0 ? HUGE_VAL : end_us);
    }
    return us;
  };
  std::vector<double> lane_loads_us(lanes.size());
  while (frame_ends_us.size() < frame_count) {
    while (frames.size() < frame_ends_us.size() + depth) {
      const auto lane = std::ranges::min_element(lane_loads_us) - lane_loads_us.begin();
      for (const Step& step : lanes[lane].steps) lane_loads_us[lane] += step.value < 0 ? step_us(step) : 0;
      frames.push_back({&lanes[lane], std::vector<double>(lanes[lane].steps.size(), -1),
                        frame_ends_us.empty() ? 0 : frame_ends_us.back()});
    }

    // Start the step that can start first.
    std::tuple<double, std::size_t, std::size_t> first{HUGE_VAL, 0, 0};
    for (std::size_t frame = frame_ends_us.size(); frame < frames.size(); ++frame) {
      for (std::size_t step = 0; step < frames[frame].ends_us.size(); ++step) {
        if (frames[frame].ends_us[step] < 0)
          first = std::min(first, {ready_us(frame, frames[frame].schedule->steps[step]), frame, step});
      }
    }
    if (const auto [start_us, frame, index] = first; start_us < HUGE_VAL) {
      const Step& step = frames[frame].schedule->steps[index];
      free_us[resource(step)] = start_us + step_us(step);
      frames[frame].ends_us[index] = free_us[resource(step)] + (step.value >= 0 ? simulated_crossing_us : 0);
    }
    if (const auto& oldest = frames[frame_ends_us.size()].ends_us; std::ranges::min(oldest) >= 0)
      frame_ends_us.push_back(
          std::max(std::ranges::max(oldest), frame_ends_us.empty() ? 0 : frame_ends_us.back()));
  }
  return (frame_ends_us.back() - frame_ends_us[frame_count / 2 - 1]) / (frame_count / 2.0);
}

double SimulatedRun::fixed_frame_us(Placement placement) const {
  return frame_us(place_by_rule(work_, placement, {1}).layout);
}

double SimulatedRun::jittered(double us) {
  return us * (1 + std::uniform_real_distribution(-noise, noise)(random_));
}

void SimulatedRun::measure(const Layout& measured) {
  for (const auto& assignment : measured) {
    for (const Step& step : detail::Schedule(work_, assignment).steps) {
      if (step.value >= 0) costs_.add_transfer(step, jittered(step_us(step)));
      if (step.activity == Activity::compute)
        costs_.add_launch(step.site, jittered(devices[step.site - 1].launch_us));
      for (const Step::Call call : step.calls) {
        const bool is_slow =
            step.site != detail::host_site && device_times_taken_[call.task]++ < slow_first_times;
        costs_.add_task(call, jittered(call_us(call)) * (is_slow ? 500 : 1));
      }
    }
  }
}

void SimulatedRun::review() {
  const detail::Review review = learner_->begin_review(counters_.wall_us, counters_);
  if (review.discards_stale_times) costs_.discard_times_outside(layout);
  const auto proposal =
      review.choose(detail::Planner(work_, costs_, sites_, review.in_flight), [&](const Layout& proposed) {
        for (int frame = 0; frame < simulated_depth; ++frame) measure(proposed);
        // The running frames lose a frame of it, and what a device takes to set up.
        const double lost_us = frame_us(proposed) + (uses_a_device(proposed) ? 20e3 : 0);
        counters_.wall_us += lost_us, counters_.busy_us += lost_us;
        return true;
      });
  learner_->end_review(counters_.wall_us, proposal, counters_);
  if (!proposal) return;
  standby_ = std::exchange(layout, *proposal);
  ++trials;
}

void SimulatedRun::run_for(double seconds) {
  using Advice = detail::Learner::Advice;
  const int depth = simulated_depth * (work_.carries_state ? 1 : static_cast<int>(devices.size()));
  std::map<Layout, double> known_us;
  for (const double end_us = counters_.wall_us + seconds * 1e6; counters_.wall_us < end_us;) {
    const Advice advice = learner_->advise(counters_.wall_us, counters_, depth);
    if (advice == Advice::review) review();
    if (advice == Advice::revert) layout = standby_;
    if (advice == Advice::keep) ++moves;

    if (!known_us.contains(layout)) known_us[layout] = frame_us();
    const double us = jittered(known_us[layout]);
    if (detail::is_sampled(counters_.frames, us)) measure(layout);
    counters_ = {counters_.frames + 1, counters_.wall_us + us, counters_.busy_us + us};
  }
}

std::string SimulatedRun::places() const {
  std::string letters;
  for (const auto& assignment : layout) {
    if (!letters.empty()) letters += '+';
    for (const detail::Parts& parts : assignment)
      letters += parts.size() > 1                     ? "s"
                 : parts[0].site == detail::host_site ? "h"
                                                      : std::to_string(parts[0].site);
  }
  return letters;
}

}  // namespace marey::test
