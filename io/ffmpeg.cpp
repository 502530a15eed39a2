#include "io/ffmpeg.hpp"

extern "C" {
#include <libavutil/imgutils.h>
}

#include <algorithm>
#include <string_view>

namespace marey::io::ffmpeg {
namespace {

thread_local std::vector<std::int64_t>* demuxer_error_positions = nullptr;

/// The same as FFmpeg's default. Its address identifies our decoders, and their threads' copies of them.
AVPixelFormat choose_format(AVCodecContext* codec, const AVPixelFormat* formats) {
  return avcodec_default_get_format(codec, formats);
}

/// Only these messages mean damage. Decoders also log errors for good files, as for private metadata.
bool reports_concealment(std::string_view message) {
  constexpr std::array<std::string_view, 8> beginnings{"concealing",  // H.264, MPEG-1, -2 and -4, VC-1
                                                       "error while decoding MB",  // H.264
                                                       "error y=",                 // Motion JPEG
                                                       "slice CRC mismatch",
                                                       "bytestream end mismatch",  // FFV1
                                                       "The cu_qp_delta",
                                                       "CABAC_MAX_BIN",
                                                       "Error parsing NAL unit"};  // HEVC
  return std::ranges::any_of(beginnings, [&](std::string_view one) { return message.starts_with(one); });
}

void listen(void* sender, int level, const char* message, va_list arguments) {
  const AVClass* kind = sender != nullptr && level <= AV_LOG_INFO ? *static_cast<AVClass**>(sender) : nullptr;
  if (kind == avcodec_get_class()) {
    const auto& codec = *static_cast<AVCodecContext*>(sender);
    if (codec.get_format == choose_format && reports_concealment(message))
      *static_cast<std::atomic<bool>*>(codec.opaque) = true;
  } else if (kind == avformat_get_class() && level <= AV_LOG_ERROR && demuxer_error_positions != nullptr) {
    if (AVIOContext* file = static_cast<AVFormatContext*>(sender)->pb; file != nullptr)
      demuxer_error_positions->push_back(avio_tell(file));
  }
  av_log_default_callback(sender, level, message, arguments);
}

}  // namespace

Owned<AVFrame> FramePool::make(AVPixelFormat format, int width, int height) {
  constexpr int alignment = 64;
  const int bytes = av_image_get_buffer_size(format, width, height, alignment);
  if (bytes != bytes_) pool_.reset(av_buffer_pool_init(bytes + AV_INPUT_BUFFER_PADDING_SIZE, nullptr));
  bytes_ = bytes;
  Owned<AVFrame> frame(av_frame_alloc());
  frame->format = format;
  frame->width = width;
  frame->height = height;
  frame->buf[0] = av_buffer_pool_get(pool_.get());
  if (frame->buf[0] == nullptr) return nullptr;
  av_image_fill_arrays(frame->data, frame->linesize, frame->buf[0]->data, format, width, height, alignment);
  return frame;
}

void silence() {
  [[maybe_unused]] static const bool is_done = [] {
    av_log_set_level(AV_LOG_QUIET);
    av_log_set_callback(listen);
    return true;
  }();
}

void flag_concealment(AVCodecContext& codec, std::atomic<bool>& flag) {
  codec.get_format = choose_format;
  codec.opaque = &flag;
}

DemuxerErrors::DemuxerErrors(std::vector<std::int64_t>& positions) { demuxer_error_positions = &positions; }
DemuxerErrors::~DemuxerErrors() { demuxer_error_positions = nullptr; }

}  // namespace marey::io::ffmpeg
