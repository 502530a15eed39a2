#include "scheduler/runtime/host_threads.hpp"

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "scheduler/runtime/handover.hpp"

namespace marey::detail {

struct HostThreads::Arena {
  explicit Arena(int count) : threads(count) {}

  tbb::task_arena threads;
  tbb::task_group jobs;
  std::mutex mutex;
  std::condition_variable posted;
  std::vector<std::function<void()>> inbox;
  bool is_closing = false;  ///< Not a stop token, which ThreadSanitizer would see only in part.
  std::thread driver;
};

HostThreads::HostThreads(int count) {
  const int cores = tbb::info::default_concurrency();
  arena_ = std::make_unique<Arena>(count > 0 ? std::min(count, cores) : cores);
  arena_->driver = std::thread([this, &arena = *arena_] {
    std::unique_lock lock(arena.mutex);
    for (;;) {
      arena.posted.wait(lock, [&] { return arena.is_closing || !arena.inbox.empty(); });
      if (arena.inbox.empty()) return;
      lock.unlock();
      arena.threads.execute([&] {
        admit_posted();
        arena.jobs.wait();
      });
      lock.lock();
    }
  });
}

HostThreads::~HostThreads() {
  {
    const std::lock_guard lock(arena_->mutex);
    arena_->is_closing = true;
  }
  arena_->posted.notify_one();
  arena_->driver.join();
}

int HostThreads::size() const { return arena_->threads.max_concurrency(); }

void HostThreads::post(std::function<void()> job) {
  {
    const std::lock_guard lock(arena_->mutex);
    arena_->inbox.push_back(std::move(job));
  }
  arena_->posted.notify_one();
}

void HostThreads::admit_posted() {
  const std::lock_guard lock(arena_->mutex);
  // A thread takes its own newest job first, so the oldest goes in last.
  for (; !arena_->inbox.empty(); arena_->inbox.pop_back()) {
    hand_over(&arena_->jobs);
    arena_->jobs.run([this, job = std::move(arena_->inbox.back())] {
      take_over(&arena_->jobs);
      job();
      admit_posted();
    });
  }
}

void HostThreads::execute(const std::function<void()>& work) {
  // When the arena is full, one of its own threads does the work. That must not be the driver: if the work
  // waits for a pipeline, nobody would admit that pipeline's jobs.
  const std::thread::id driver = arena_->driver.get_id();
  const bool avoids_driver = size() > 1 && std::this_thread::get_id() != driver;
  char begun = 0, ended = 0;
  for (bool is_done = false; !is_done;) {
    hand_over(&begun);
    arena_->threads.execute([&] {
      take_over(&begun);
      is_done = !avoids_driver || std::this_thread::get_id() != driver;
      if (is_done) work();
      hand_over(&ended);
    });
    take_over(&ended);
    if (!is_done) std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
}

}  // namespace marey::detail
