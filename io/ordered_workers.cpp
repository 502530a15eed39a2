#include "io/ordered_workers.hpp"

#include <utility>

namespace marey::io {

OrderedWorkers::~OrderedWorkers() { failed_task(); }

void OrderedWorkers::post(Task task) {
  std::unique_lock lock(mutex_);
  task_finished_.wait(lock, [&] { return posted_ - finished_ < max_unfinished_; });
  if (error_) std::rethrow_exception(error_);
  if (const int threads = static_cast<int>(threads_.size());
      threads < max_threads_ && posted_ - finished_ >= threads)
    threads_.emplace_back([this, threads](const std::stop_token& stop) { work(threads, stop); });
  waiting_.push_back(std::move(task));
  ++posted_;
  task_posted_.notify_one();
}

void OrderedWorkers::finish() {
  if (failed_task()) std::rethrow_exception(error_);
}

std::optional<std::int64_t> OrderedWorkers::failed_task() {
  std::unique_lock lock(mutex_);
  task_finished_.wait(lock, [&] { return finished_ == posted_; });
  return error_ ? std::optional(succeeded_) : std::nullopt;
}

void OrderedWorkers::work(int thread, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (task_posted_.wait(lock, stop, [&] { return !waiting_.empty(); })) {
    const std::int64_t number = posted_ - std::ssize(waiting_);
    Task task = std::move(waiting_.front());
    waiting_.pop_front();
    std::exception_ptr error;
    const auto run_unlocked = [&](const auto& half) {
      if (error || error_) return;
      lock.unlock();
      try {
        half();
      } catch (...) {
        error = std::current_exception();
      }
      lock.lock();
    };

    SecondHalf second_half;
    run_unlocked([&] { second_half = std::exchange(task, nullptr)(thread); });
    task_finished_.wait(lock, [&] { return finished_ == number; });
    if (second_half) run_unlocked([&] { std::exchange(second_half, nullptr)(); });
    if (!error_) error_ = error;
    if (!error_) ++succeeded_;
    ++finished_;
    task_finished_.notify_all();
  }
}

}  // namespace marey::io
