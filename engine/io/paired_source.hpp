// One camera's frames in step with another's.
#pragma once

#include "engine/io/frame_source.hpp"

namespace marey {

/// When each frame is shown, counted from the first. Beyond the known frames it goes on evenly.
class Timeline {
 public:
  explicit Timeline(FrameSource& source);

  [[nodiscard]] double time_of(std::int64_t frame) const;
  [[nodiscard]] std::int64_t nearest_frame(double time_s) const;

 private:
  std::vector<double> times_s_;
  double rate_;
};

/// Frame k of this is the frame of `source` nearest in time to frame k + lag of the reference. Without a
/// reference, or for images, which have no times, it is frame k + lag.
class PairedSource final : public FrameSource {
 public:
  PairedSource(std::unique_ptr<FrameSource> source, std::shared_ptr<const Timeline> reference);

  void set_lag(int frames) { lag_ = frames; }

  /// The first frame that this has. So that a small lag costs no frames, the source's first and last
  /// stand in for the two beyond them.
  [[nodiscard]] std::int64_t first_frame() const { return std::max(-lag_ - stand_ins, 0); }

  [[nodiscard]] const Path& name() const override { return source_->name(); }
  [[nodiscard]] Size size() const override { return source_->size(); }
  [[nodiscard]] double frame_rate() const override { return source_->frame_rate(); }
  [[nodiscard]] bool has_colour() const override { return source_->has_colour(); }
  [[nodiscard]] bool has_own_times() const override { return source_->has_own_times(); }
  [[nodiscard]] std::optional<std::int64_t> expected_frames() const override {
    return source_->expected_frames();
  }
  void seek(std::int64_t frame) override { next_ = frame; }
  std::optional<double> read(ImageView<std::uint8_t> grey, ImageView<Bgr> colour) override;

 private:
  static constexpr int stand_ins = 2;

  [[nodiscard]] std::int64_t own_frame(std::int64_t frame) const;

  std::unique_ptr<FrameSource> source_;
  std::shared_ptr<const Timeline> reference_;
  Timeline own_;
  std::optional<std::int64_t> count_;
  int lag_ = 0;
  std::int64_t next_ = 0;
};

}  // namespace marey
