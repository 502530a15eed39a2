#pragma once

#include <atomic>
#include <mutex>
#include <thread>

#include "viewer/playback/job_types.hpp"

namespace marey::viewer {

/// Runs a job just as the command line does, on a thread of its own.
class BackgroundRun : JobListener {
 public:
  struct Status {
    std::int64_t done = 0;
    std::optional<std::int64_t> total{};
    bool has_ended = false;
    std::string error{};
    std::string notes{};
  };

  explicit BackgroundRun(JobRequest request);
  ~BackgroundRun() override { stop(); }

  [[nodiscard]] Status status() const;

  /// The frames so far are kept, as after Ctrl-C.
  void stop() { is_stopped_ = true; }

 private:
  void note(const std::string& text) override;
  void warn(const std::string& text) override { note(text); }
  void say(const std::string& lines) override { note(lines); }
  void progress(std::int64_t done, std::optional<std::int64_t> total) override;
  [[nodiscard]] bool wants_stop() const override { return is_stopped_; }

  mutable std::mutex mutex_;
  Status status_;
  std::atomic<bool> is_stopped_ = false;
  std::jthread thread_;
};

}  // namespace marey::viewer
