#pragma once

#include <vector>

namespace marey::io {

/// Finds out whether a job is faster with a hardware decoder, from the times at which it takes its frames. It
/// starts with the hardware, then tries software once, and keeps that only if it is clearly faster, since it
/// takes the processor from other work.
class DecoderChoice {
 public:
  enum class Advice {
    hardware,  ///< From the next key frame on, like `software`.
    software,
    hardware_at_once,  ///< Software has lost its trial, which should not last until a key frame.
  };

  [[nodiscard]] Advice advice() const;

  /// Whether the trial is over.
  [[nodiscard]] bool is_settled() const {
    return stage_ == Stage::hardware_won || stage_ == Stage::software_won;
  }

  void count_frame(bool is_from_hardware, double now_us);

  /// After a seek.
  void restart_timing() { times_us_.clear(); }

 private:
  enum class Stage { timing_hardware, timing_software, hardware_won, software_won };

  Stage stage_ = Stage::timing_hardware;
  std::vector<double> times_us_;
  double hardware_frame_us_ = 0;
  bool is_overdue_ = false;
};

}  // namespace marey::io
