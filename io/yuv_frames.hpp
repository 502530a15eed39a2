// The usual kind of video frame, which needs no general converter: 8 bits of YUV 4:2:0, with even sides.
#pragma once

#include "engine/yuv.hpp"
#include "io/frame_converter.hpp"

namespace marey::io {

/// Empty for any other kind.
std::optional<YuvCoding> yuv_coding_of(const AVFrame& frame);

/// Turns such frames upright, and gives their grey or their YUV.
class YuvReader {
 public:
  void read_grey(const AVFrame& frame, Orientation orientation, GreyImage::View grey);
  void read_yuv(const AVFrame& frame, Orientation orientation, YuvImage::View yuv);

  /// An NV12 frame in three planes, as software decodes it: FFmpeg converts the two layouts to slightly
  /// different colours. It borrows the luma.
  ffmpeg::Owned<AVFrame> split_chroma(const AVFrame& frame);

 private:
  ffmpeg::FramePool planar_;
  cv::Mat chroma_;
  std::vector<std::uint8_t> upright_;
};

/// Whether two frames of any kind have the same pixels.
bool have_same_pixels(const AVFrame& a, const AVFrame& b);

}  // namespace marey::io
