#pragma once

#include "io/frame_source.hpp"
#include "marey/tensor.hpp"

namespace marey::io {

/// A tensor's name, used in place of a path, also in messages.
inline std::string tensor_name(const std::string& label) { return "<" + label + ">"; }
inline bool names_tensor(const std::string& input) { return input.starts_with('<') && input.ends_with('>'); }

/// An image or a clip in the caller's memory.
class TensorSource final : public FrameSource {
 public:
  TensorSource(Path name, Tensor tensor, double frame_rate);

  [[nodiscard]] const Path& name() const override { return name_; }
  [[nodiscard]] Size size() const override { return size_; }
  [[nodiscard]] double frame_rate() const override { return frame_rate_; }
  [[nodiscard]] bool has_colour() const override { return clip_.shape[3] > 1; }
  [[nodiscard]] std::optional<DeepFormat> deep_format() const override;
  [[nodiscard]] bool has_own_times() const override { return false; }
  [[nodiscard]] std::optional<std::int64_t> expected_frames() const override { return clip_.shape[0]; }
  std::vector<double> frame_times_s() override { return even_times_s(clip_.shape[0], frame_rate_); }
  void seek(std::int64_t frame) override { next_ = frame; }
  std::optional<double> read(ImageView<std::uint8_t> grey, ImageView<Bgr> colour) override;
  std::optional<double> read_stored(cv::Mat& pixels) override;

  /// Rows of a frame in the tensor's own type, as grey or BGR. They may lie in the caller's memory.
  [[nodiscard]] cv::Mat stored(std::int64_t frame, Range rows) const;

  /// Several threads may each convert their rows of one frame. `range` is for deep values.
  void convert(std::int64_t frame, Range rows, ValueRange range, ImageView<std::uint8_t> grey,
               ImageView<Bgr> colour) const;

 private:
  /// As `stored`, but with the tensor's own channels.
  [[nodiscard]] cv::Mat rgb(std::int64_t frame, Range rows) const;

  Path name_;
  Tensor clip_;  ///< Frames x rows x columns x channels.
  Size size_;
  double frame_rate_;
  std::int64_t next_ = 0;
};

}  // namespace marey::io
