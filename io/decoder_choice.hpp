#pragma once

#include <memory>
#include <mutex>
#include <vector>

namespace marey::io {

/// Finds out whether the work is faster with a hardware decoder, from the times at which it takes its frames.
/// It starts with the hardware, then tries software once, and keeps that only if it is clearly faster, since
/// it takes the processor from other work. Any thread may call it.
class DecoderChoice {
 public:
  /// The one for all streams that are open now. A stream that chose for itself would gain at the others'
  /// cost.
  static std::shared_ptr<DecoderChoice> shared();

  enum class Advice {
    hardware,          ///< From the next key frame on.
    try_software,      ///< Likewise.
    software,          ///< For good.
    hardware_at_once,  ///< Software has just lost its trial, which should not last until a key frame.
  };

  [[nodiscard]] Advice advice() const;

  /// `streams` is how many share this choice.
  void count_frame(bool is_from_hardware, int streams, double now_us);

  /// After a seek.
  void restart_timing();

 private:
  enum class Stage { timing_hardware, timing_software, hardware_won, software_won };

  mutable std::mutex mutex_;
  Stage stage_ = Stage::timing_hardware;
  int streams_ = 0;
  std::vector<double> times_us_;  ///< Since the last frame from the decoder that is not being timed.
  double hardware_frame_us_ = 0;
  int overdue_frames_ = 0;
};

}  // namespace marey::io
