#pragma once

#include "io/export/motion_output.hpp"

namespace marey::io {

/// A format without times. Rows go into evenly spaced slots, so that the motion keeps its timing: slots
/// that no row falls on become gaps, and a row whose slot is taken is left out.
class FixedRateOutput : public MotionOutput {
 public:
  FixedRateOutput(const Path& path, double frame_rate) : MotionOutput(path), frame_rate_(frame_rate) {}

  void write(const body::PoseRow& row) final;
  void close() final;

 protected:
  virtual void write_slot(const body::PoseRow& row) = 0;

  /// Writes what follows the last slot, and returns the final header.
  virtual std::string finish() = 0;

  [[nodiscard]] double frame_rate() const { return frame_rate_; }
  [[nodiscard]] std::int64_t first_frame() const { return first_frame_; }
  [[nodiscard]] std::int64_t slots_written() const { return slots_written_; }

 private:
  double frame_rate_;
  double first_time_s_ = 0;
  std::int64_t first_frame_ = 0;
  std::int64_t slots_written_ = 0;
};

}  // namespace marey::io
