// One camera's frames, synchronised with another's.
#pragma once

#include "io/frame_source.hpp"

namespace marey::io {

/// Each frame's time, relative to the first. Beyond the known frames it is extrapolated at the frame rate.
class Timeline {
 public:
  explicit Timeline(FrameSource& source);

  [[nodiscard]] double time_of(std::int64_t frame) const;
  [[nodiscard]] std::int64_t nearest_frame(double time_s) const;

 private:
  std::vector<double> times_s_;
  double rate_;
};

/// Frame k of this is the frame of `recording` nearest in time to frame k + lag of the reference. Without a
/// reference, or for images, which have no times, it is frame k + lag.
class PairedSource final : public SourceWrapper {
 public:
  PairedSource(std::unique_ptr<FrameSource> recording, std::shared_ptr<const Timeline> reference);

  void set_lag(int frames) { lag_ = frames; }

  /// The first available frame. So that a small lag loses no frames, the recording's first and last frames
  /// are repeated for up to two frames beyond its ends.
  [[nodiscard]] std::int64_t first_frame() const { return std::max(-lag_ - max_repeats, 0); }

  /// The recording's own number for a frame of this.
  [[nodiscard]] std::int64_t own_number(std::int64_t frame) const;

  /// By how long that was taken after the moment that it stands for, as the recordings' times tell.
  [[nodiscard]] double lateness_s(std::int64_t frame) const;

  std::vector<double> frame_times_s() override { return {}; }
  [[nodiscard]] bool was_lost() const override { return source().was_lost(); }
  void seek(std::int64_t frame) override { next_ = frame; }
  std::optional<double> read(ImageView<std::uint8_t> grey, ImageView<Bgr> colour) override;
  std::optional<double> read_stored(cv::Mat& pixels) override;

 private:
  static constexpr int max_repeats = 2;

  [[nodiscard]] std::int64_t own_frame(std::int64_t frame) const;

  /// Seeks the wrapped source to the frame that pairs with `next_`, and returns it.
  FrameSource& source_at_next();

  std::shared_ptr<const Timeline> reference_;
  Timeline own_;
  std::optional<std::int64_t> count_;
  int lag_ = 0;
  std::int64_t next_ = 0;
};

}  // namespace marey::io
