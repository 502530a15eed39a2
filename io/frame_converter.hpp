#pragma once

#include <opencv2/core/mat.hpp>

#include "io/ffmpeg.hpp"
#include "io/frame_source.hpp"

namespace marey::io {

/// How stored frames must be turned to stand upright: transposed first, then flipped.
struct Orientation {
  bool transpose = false;
  bool flip_x = false;
  bool flip_y = false;

  static Orientation of(const AVStream& stream);
  [[nodiscard]] Size apply(Size stored) const {
    return transpose ? Size{stored.height, stored.width} : stored;
  }

  /// `out` may be `stored` itself, unless that is to be transposed.
  void turn(const cv::Mat& stored, const cv::Mat& out) const;
};

/// Turns decoded frames into upright, full-range pixels of one format.
class FrameConverter {
 public:
  explicit FrameConverter(AVPixelFormat format) : format_(format) {}

  /// `out` has the format's type and the upright size, and `block_slack` bytes after its last row. False if
  /// FFmpeg cannot convert from the frame's format.
  bool convert(const AVFrame& frame, Orientation orientation, const cv::Mat& out);

 private:
  bool scale(const AVFrame& frame, const cv::Mat& out);

  AVPixelFormat format_;
  ffmpeg::Owned<SwsContext> scaler_;
  std::array<int, 3> scaler_input_{};
  cv::Mat padded_;
};

/// The format that `DeepConverter` produces for this frame; empty for an 8-bit frame.
std::optional<DeepFormat> deep_format_of(const AVFrame& frame);

/// Turns deep frames into upright grey or BGR pixels. Grey and floats keep their values, and colour has 16
/// bits.
class DeepConverter {
 public:
  /// Empty if FFmpeg cannot convert from the frame's format.
  cv::Mat convert(const AVFrame& frame, Orientation orientation);

 private:
  FrameConverter to_grey_{AV_PIX_FMT_GRAY16};
  FrameConverter to_colour_{AV_PIX_FMT_BGR48};
};

}  // namespace marey::io
