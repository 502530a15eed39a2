#pragma once

#include "engine/yuv.hpp"
#include "io/ffmpeg.hpp"
#include "io/video_output.hpp"

namespace marey::io {

/// One of FFmpeg's H.264 encoders, which is open.
class VideoEncoder {
 public:
  /// Nothing if this build of FFmpeg has none that works.
  static std::optional<VideoEncoder> in_software(const VideoFormat& format);

  /// Nothing unless one of the hardware's encoders gets a frame of this format through.
  static std::optional<VideoEncoder> on(const VideoHardware& hardware, const VideoFormat& format);

  [[nodiscard]] const AVCodecContext& context() const { return *context_; }

  // These return FFmpeg's status.
  int send(YuvImage::ConstView picture, std::int64_t pts);
  int drain() { return avcodec_send_frame(context_.get(), nullptr); }
  int receive(AVPacket& packet) { return avcodec_receive_packet(context_.get(), &packet); }

 private:
  VideoEncoder(const AVCodec& codec, const VideoFormat& format);

  bool open(const std::string& options);
  bool open_on(const VideoHardware& hardware, AVPixelFormat frame_format, int quality);
  bool encodes_a_frame();

  ffmpeg::Owned<AVCodecContext> context_;
};

}  // namespace marey::io
