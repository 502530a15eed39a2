#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

namespace marey::io {

/// Threads that do the first half of each task side by side, and the second halves in the order of posting.
/// A thread starts only when the others are busy. After a task has thrown, no later second half runs.
class OrderedWorkers {
 public:
  using SecondHalf = std::function<void()>;
  using Task = std::function<SecondHalf(int thread)>;

  OrderedWorkers(int max_threads, int max_unfinished)
      : max_threads_(max_threads), max_unfinished_(max_unfinished) {}

  /// Finishes the tasks, and ignores what they throw.
  ~OrderedWorkers();

  /// Waits for room. Rethrows what an earlier task threw.
  void post(Task task);

  /// Waits for all tasks. Rethrows what one threw.
  void finish();

  /// Waits too, and says how many tasks came before the one that threw, if any did.
  std::optional<std::int64_t> failed_task();

 private:
  void work(int thread, const std::stop_token& stop);

  int max_threads_, max_unfinished_;
  std::mutex mutex_;
  std::condition_variable_any task_posted_, task_finished_;
  std::deque<Task> waiting_;
  std::int64_t posted_ = 0, finished_ = 0, succeeded_ = 0;
  std::exception_ptr error_;
  std::vector<std::jthread> threads_;
};

}  // namespace marey::io
