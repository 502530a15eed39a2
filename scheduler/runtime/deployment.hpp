#pragma once

#include "scheduler/runtime/executor.hpp"

namespace marey::detail {

/// A layout, set up: an executor for each of its lanes, and the distribution of frames among them.
class Deployment {
 public:
  Deployment(Machine& machine, const Work& work, Layout layout, Timings& timings,
             Executor::Listener& listener);

  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] bool uses_a_device() const { return uses_a_device_; }
  [[nodiscard]] const Executor& lane(std::size_t index) const { return lanes_[index]->executor; }

  /// The share of the frames so far that a lane took.
  [[nodiscard]] double share_of_frames(std::size_t index) const;

  /// From now on each frame goes to the lane that would finish it first. Until then, lanes take turns.
  void balance_by(const Work& work, const Costs& costs);

  void submit(const std::shared_ptr<FrameRequest>& request);
  void drain();
  void write_states(const States& states);

  /// The executor that holds the state. A graph that carries state has only one lane.
  Executor& state_executor() { return lanes_.front()->executor; }

 private:
  struct Lane {
    Lane(Machine& machine, const Work& work, const Assignment& assignment, Timings& timings,
         Executor::Listener& listener)
        : executor(machine, work, assignment, timings, listener) {}
    Executor executor;
    double frame_us = 0;
    std::atomic<std::int64_t> frames = 0;
  };

  Layout layout_;
  bool uses_a_device_;
  std::vector<std::unique_ptr<Lane>> lanes_;
};

}  // namespace marey::detail
