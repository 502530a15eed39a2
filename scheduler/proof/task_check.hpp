// Checks a task's kernels against its host body, on real frames and before their results are used.
#pragma once

#include "scheduler/runtime/launches.hpp"

namespace marey::detail {

class Trial;

class TaskCheck {
 public:
  /// Throws an `UnfitTask` if the kernels have been rejected before.
  TaskCheck(const Machine& machine, const Work& work, const Storage& storage, Step::Call call,
            const Launches& launches);

  /// False once the kernels are proven, and for a task that cannot be checked.
  [[nodiscard]] bool is_due();

  /// Calls `launch`, which enqueues the task, and waits for its results. If they are in doubt the host's
  /// replace them, and if the kernels are rejected this throws an `UnfitTask`.
  void run(const cl::CommandQueue& queue, std::int64_t frame, const std::function<void()>& launch);

 private:
  [[nodiscard]] UnfitTask rejected(const std::string& difference) const;
  [[nodiscard]] CheckResult with_test_pattern(Trial& trial, CheckResult result) const;

  const Machine& machine_;
  const Work& work_;
  const Storage& storage_;
  Step::Call call_;
  const TaskNode& task_;
  const Launches& launches_;
  OpenClDevice& device_;
  bool is_due_;
  unsigned frames_ = 0;
};

}  // namespace marey::detail
