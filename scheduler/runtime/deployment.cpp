#include "scheduler/runtime/deployment.hpp"

#include "scheduler/policy/forecast.hpp"

namespace marey::detail {

Deployment::Deployment(Machine& machine, const Work& work, Layout layout, Timings& timings,
                       Executor::Listener& listener)
    : layout_(std::move(layout)), uses_a_device_(detail::uses_a_device(layout_)) {
  for (const Assignment& assignment : layout_)
    lanes_.push_back(std::make_unique<Lane>(machine, work, assignment, timings, listener));
}

double Deployment::share_of_frames(std::size_t index) const {
  std::int64_t all = 0;
  for (const auto& lane : lanes_) all += lane->frames;
  if (all == 0) return 1 / static_cast<double>(lanes_.size());
  return static_cast<double>(lanes_[index]->frames) / static_cast<double>(all);
}

void Deployment::balance_by(const Work& work, const Costs& costs) {
  for (std::size_t i = 0; i < lanes_.size(); ++i)
    lanes_[i]->frame_us = forecast(work, costs, {layout_[i]}, frames_in_flight).frame_us;
}

void Deployment::submit(const std::shared_ptr<FrameRequest>& request) {
  Lane* chosen = lanes_[request->number % std::ssize(lanes_)].get();
  if (!request->is_dry_run && lanes_.size() > 1 && chosen->frame_us > 0) {
    const auto finish_us = [](const auto& lane) { return (lane->executor.in_flight() + 1) * lane->frame_us; };
    chosen = std::ranges::min_element(lanes_, {}, finish_us)->get();
  }
  if (!request->is_dry_run) ++chosen->frames;
  chosen->executor.submit(request);
}

void Deployment::drain() {
  for (const auto& lane : lanes_) lane->executor.drain();
}

void Deployment::write_states(const States& states) {
  for (const auto& lane : lanes_) lane->executor.write_states(states);
}

}  // namespace marey::detail
