#include "jobs/calls/call.hpp"
#include "jobs/runner.hpp"

namespace marey::jobs {

/// Runs a job on a thread of its own, so that the caller's is free for its callbacks.
class JobThread final : MessageQueue {
 public:
  JobThread(const std::string& job, const JobOptions& options, CallKind kind)
      : MessageQueue(options), caller_wants_stop_(options.wants_stop) {
    thread_ = std::jthread([this, call = prepare_call(job, options, kind)] {
      std::exception_ptr error;
      try {
        execute(*call.first, call.second, *this);
      } catch (...) {
        error = std::current_exception();
      }
      const std::lock_guard lock(mutex_);
      error_ = std::move(error);
      has_ended_ = true;
      changed_.notify_all();
    });
  }

  ~JobThread() override { stop(); }
  JobThread(const JobThread&) = delete;
  JobThread& operator=(const JobThread&) = delete;

  std::optional<JobResult> next() {
    constexpr std::chrono::milliseconds poll_interval(50);
    std::unique_lock lock(mutex_, std::defer_lock);
    for (bool has_news = false; !has_news;) {
      if (caller_wants_stop_ && caller_wants_stop_()) {
        stop();
        throw Interrupted();
      }
      lock.lock();
      has_news = changed_.wait_for(lock, poll_interval, [&] { return has_ended_ || !results_.empty(); });
      lock.unlock();
      pass_on();
    }
    lock.lock();
    if (results_.empty()) {
      if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
      return std::nullopt;
    }
    JobResult result = std::move(results_.front());
    results_.pop_front();
    changed_.notify_all();
    return result;
  }

  /// After the end.
  [[nodiscard]] const std::string& said() const { return said_; }

 private:
  void say(const std::string& lines) override { said_ += lines; }
  [[nodiscard]] bool wants_stop() const override { return is_stopped_; }

  void receive(JobResult&& result) override {
    constexpr std::size_t max_waiting = 2;
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return is_stopped_ || results_.size() < max_waiting; });
    if (!is_stopped_) results_.push_back(std::move(result));
    changed_.notify_all();
  }

  /// Returns once the frames so far are in their files.
  void stop() {
    std::unique_lock lock(mutex_);
    is_stopped_ = true;
    changed_.notify_all();
    changed_.wait(lock, [&] { return has_ended_; });
  }

  std::function<bool()> caller_wants_stop_;
  std::string said_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<JobResult> results_;
  std::exception_ptr error_;
  bool has_ended_ = false;
  std::atomic<bool> is_stopped_ = false;
  std::jthread thread_;
};

}  // namespace marey::jobs

namespace marey {

std::string run_job(const std::string& job, const JobOptions& options) {
  jobs::JobThread thread(job, options, jobs::CallKind::to_files);
  thread.next();
  return thread.said();
}

struct JobStream::Parts {
  jobs::JobThread thread;
};

JobStream::JobStream(const std::string& job, const JobOptions& options)
    : parts_(new Parts{{job, options, jobs::CallKind::stream}}) {}
JobStream::JobStream(JobStream&& other) noexcept = default;
JobStream& JobStream::operator=(JobStream&& other) noexcept = default;
JobStream::~JobStream() = default;

std::optional<JobResult> JobStream::next() { return parts_->thread.next(); }

}  // namespace marey
