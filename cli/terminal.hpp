#pragma once

#include "jobs/listener.hpp"

namespace marey::cli {

/// Notes and progress on standard error, and Ctrl-C, SIGTERM and SIGHUP as requests to stop. A second
/// Ctrl-C ends the program.
class Terminal final : public jobs::JobListener {
 public:
  explicit Terminal(bool quiet);
  ~Terminal() override;

  void note(const std::string& text) override;
  void warn(const std::string& text) override;
  void say(const std::string& lines) override;
  void progress(std::int64_t done, std::optional<std::int64_t> total) override;
  [[nodiscard]] bool wants_stop() const override;

 private:
  void clear_progress();

  bool quiet_;
  bool shows_progress_;
  std::atomic<bool> progress_is_shown_ = false;
  double first_frame_us_ = 0;
  double shown_us_ = 0;
};

}  // namespace marey::cli
