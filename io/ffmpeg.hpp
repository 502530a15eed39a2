// FFmpeg's objects as owning pointers, and its log.
#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>
}

#include <array>
#include <atomic>
#include <memory>
#include <string>
#include <vector>

namespace marey::io::ffmpeg {

struct Free {
  void operator()(AVCodecContext* codec) const { avcodec_free_context(&codec); }
  void operator()(AVFrame* frame) const { av_frame_free(&frame); }
  void operator()(AVPacket* packet) const { av_packet_free(&packet); }
  void operator()(AVBufferRef* buffer) const { av_buffer_unref(&buffer); }
  void operator()(AVBufferPool* pool) const { av_buffer_pool_uninit(&pool); }
  void operator()(SwsContext* scaler) const { sws_freeContext(scaler); }
  void operator()(AVFormatContext* format) const {
    if (format->iformat != nullptr) {
      avformat_close_input(&format);
    } else {
      avio_closep(&format->pb);
      avformat_free_context(format);
    }
  }
};

template <class T>
using Owned = std::unique_ptr<T, Free>;

/// Frames whose memory is used again, since fresh memory costs more than filling it.
class FramePool {
 public:
  /// Null if there is no memory.
  Owned<AVFrame> make(AVPixelFormat format, int width, int height);

 private:
  Owned<AVBufferPool> pool_;
  int bytes_ = 0;
};

inline std::string message(int code) {
  std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
  av_strerror(code, text.data(), text.size());
  return text.data();
}

/// FFmpeg logs to standard error unless told not to, and this library never prints. Some damage shows in that
/// log alone, so Marey listens to it.
void silence();

/// Makes `flag` be set whenever one of the codec's threads conceals an error, which is before the frame comes
/// out. Call it before `codec` is opened.
void flag_concealment(AVCodecContext& codec, std::atomic<bool>& flag);

/// During its lifetime, collects the file positions at which this thread's demuxers log errors.
class DemuxerErrors {
 public:
  explicit DemuxerErrors(std::vector<std::int64_t>& positions);
  ~DemuxerErrors();
  DemuxerErrors(const DemuxerErrors&) = delete;
  DemuxerErrors& operator=(const DemuxerErrors&) = delete;
};

}  // namespace marey::io::ffmpeg
