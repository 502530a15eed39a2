#pragma once

#include <functional>
#include <memory>

namespace marey::detail {

/// A oneTBB arena, with a thread of its own in the slot that TBB reserves for the application. Without
/// that thread, work handed over by a caller that does not wait would leave one core idle.
class HostThreads {
 public:
  explicit HostThreads(int count);
  ~HostThreads();

  [[nodiscard]] int size() const;

  /// Runs `job`, which must not throw, soon and on one of the threads.
  void post(std::function<void()> job);

  /// Starts jobs that were posted from outside. A thread that runs a chain of tasks calls it between them.
  void admit_posted();

  void execute(const std::function<void()>& work);

 private:
  struct Arena;
  std::unique_ptr<Arena> arena_;
};

}  // namespace marey::detail
