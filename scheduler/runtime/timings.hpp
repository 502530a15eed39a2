#pragma once

#include <mutex>

#include "scheduler/runtime/schedule.hpp"

namespace marey::detail {

/// Gathers how long tasks and transfers took, for the report and for the observer.
class Timings {
 public:
  Timings(const Schedule& schedule, std::shared_ptr<Observer> observer);

  /// Whether this frame's device tasks are timed one by one.
  [[nodiscard]] static bool samples(std::int64_t frame);

  void add_task(int task, std::int64_t frame, double begin_us, double end_us);
  void add_step(const Step& step, std::int64_t frame, double begin_us, double end_us);

  [[nodiscard]] PipelineReport report() const;

 private:
  struct Mean {
    double total_us = 0;
    std::int64_t count = 0;
    bool is_of_first_frame = false;
  };

  const Schedule& schedule_;
  std::shared_ptr<Observer> observer_;
  mutable std::mutex mutex_;
  std::vector<Mean> means_;  ///< By task.
};

}  // namespace marey::detail
