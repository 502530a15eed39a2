#pragma once

#include <cstring>

#include "io/frame_source.hpp"

namespace marey::io {

/// Black frames, which stand for the video of a camera of which there are only keypoints.
class BlankSource final : public FrameSource {
 public:
  BlankSource(Path name, Size size, std::int64_t frames, double frame_rate)
      : name_(std::move(name)), size_(size), frames_(frames), frame_rate_(frame_rate) {}

  [[nodiscard]] const Path& name() const override { return name_; }
  [[nodiscard]] Size size() const override { return size_; }
  [[nodiscard]] double frame_rate() const override { return frame_rate_; }
  [[nodiscard]] bool has_colour() const override { return false; }
  [[nodiscard]] bool has_own_times() const override { return false; }
  [[nodiscard]] std::optional<std::int64_t> expected_frames() const override { return frames_; }
  std::vector<double> frame_times_s() override { return even_times_s(frames_, frame_rate_); }
  void seek(std::int64_t frame) override { next_ = frame; }

  std::optional<double> read(ImageView<std::uint8_t> grey, ImageView<Bgr> colour) override {
    if (next_ >= frames_) return std::nullopt;
    for (int y = 0; y < size_.height; ++y) {
      if (grey.data != nullptr) std::memset(grey.row(y), 0, size_.width);
      if (colour.data != nullptr) std::memset(colour.row(y), 0, size_.width * sizeof(Bgr));
    }
    return static_cast<double>(next_++) / frame_rate_;
  }

  /// Only a deep source is read so.
  std::optional<double> read_stored(cv::Mat& /*pixels*/) override { return std::nullopt; }

 private:
  Path name_;
  Size size_;
  std::int64_t frames_;
  double frame_rate_;
  std::int64_t next_ = 0;
};

}  // namespace marey::io
