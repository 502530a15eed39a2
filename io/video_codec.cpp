#include "io/video_codec.hpp"

#include <fmt/format.h>

#include "io/deinterlacer.hpp"
#include "io/yuv_frames.hpp"

namespace marey::io {
namespace {

constexpr int downloads_ahead = 3;

/// They keep the engine busy while the reader waits for a frame.
constexpr int hardware_codec_threads = 3;

}  // namespace

#ifdef AV_CODEC_FLAG_COPY_OPAQUE
static void set_serial(AVCodecContext& /*codec*/, AVPacket& packet, std::int64_t serial) {
  packet.opaque = reinterpret_cast<void*>(serial);  // NOLINT(performance-no-int-to-ptr)
}
std::int64_t serial_of(const AVFrame& frame) { return reinterpret_cast<std::intptr_t>(frame.opaque); }
constexpr int serial_flag = AV_CODEC_FLAG_COPY_OPAQUE;
#else
static void set_serial(AVCodecContext& codec, AVPacket& /*packet*/, std::int64_t serial) {
  codec.reordered_opaque = serial;
}
std::int64_t serial_of(const AVFrame& frame) { return frame.reordered_opaque; }
constexpr int serial_flag = 0;
#endif

VideoCodec::VideoCodec(const Path& path, const VideoPackets& packets, int threads,
                       const VideoHardware* hardware) {
  const AVStream& stream = packets.stream();
  const AVCodec* codec = avcodec_find_decoder(stream.codecpar->codec_id);
  context_.reset(avcodec_alloc_context3(codec));
  avcodec_parameters_to_context(context_.get(), stream.codecpar);
  context_->pkt_timebase = stream.time_base;
  context_->thread_count = threads;
  context_->flags |= serial_flag;
  if (packets.is_live()) context_->thread_type = FF_THREAD_SLICE;  // Frame threads would add latency.
  // Only the decoder can tell that a raw stream is truncated, and by default it would conceal the error.
  if (!packets.has_timestamps()) context_->err_recognition |= AV_EF_EXPLODE;
  if (hardware != nullptr && hardware->device() != nullptr) {
    context_->hw_device_ctx = av_buffer_ref(hardware->device());
    context_->extra_hw_frames = downloads_ahead + 1;
  }
  ffmpeg::flag_concealment(*context_, damage_flag_);
  if (codec == nullptr || avcodec_open2(context_.get(), codec, nullptr) < 0) {
    throw file_error(
        path, fmt::format("FFmpeg cannot decode its {} video", avcodec_get_name(stream.codecpar->codec_id)));
  }
}

bool VideoCodec::send(AVPacket& packet, std::int64_t serial) {
  if (std::exchange(awaits_key_frame_, false)) {
    key_timestamp_ = packet.pts;
  } else if (key_timestamp_ && packet.pts != AV_NOPTS_VALUE && packet.pts < *key_timestamp_) {
    return true;
  } else {
    key_timestamp_.reset();
  }
  set_serial(*context_, packet, serial);
  const bool is_taken = avcodec_send_packet(context_.get(), &packet) >= 0;
  if (!is_taken) damage_flag_ = true;
  return is_taken;
}

void VideoCodec::drain() {
  const int status = avcodec_send_packet(context_.get(), nullptr);
  if (status < 0 && status != AVERROR_EOF) damage_flag_ = true;
}

int VideoCodec::receive(AVFrame& frame) {
  for (;;) {
    const int status = avcodec_receive_frame(context_.get(), &frame);
    if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) return status;
    if (status < 0 || frame.decode_error_flags != 0) damage_flag_ = true;
    if (status >= 0) return 0;
  }
}

void VideoCodec::flush(bool is_at_key_frame) {
  avcodec_flush_buffers(context_.get());
  damage_flag_ = false;
  awaits_key_frame_ = is_at_key_frame;
  key_timestamp_.reset();
}

bool HardwareCodec::suits(const AVFrame& frame, const AVCodecParameters& stream) {
  const bool is_exact = stream.codec_id == AV_CODEC_ID_H264 || stream.codec_id == AV_CODEC_ID_HEVC ||
                        stream.codec_id == AV_CODEC_ID_VP9;
  return is_exact && !is_interlaced(frame, stream) &&
         (yuv_coding_of(frame) || frame.format == AV_PIX_FMT_YUV420P10);
}

HardwareCodec::HardwareCodec(const Path& path, const VideoPackets& packets, VideoHardware& hardware)
    : VideoCodec(path, packets, hardware_codec_threads, &hardware),
      hardware_(hardware),
      downloader_(1, downloads_ahead) {}

int HardwareCodec::receive(AVFrame& frame) {
  while (downloads_.size() < downloads_ahead) {
    const std::shared_ptr<AVFrame> decoded(av_frame_alloc(), ffmpeg::Free());
    const int status = VideoCodec::receive(*decoded);
    if (status == AVERROR_EOF && !downloads_.empty()) break;
    if (status < 0) return status;
    const auto result = std::make_shared<std::promise<Frame>>();
    downloads_.push_back(result->get_future());
    downloader_.post([this, decoded, result](int /*thread*/) {
      result->set_value(download(*decoded));
      return nullptr;
    });
  }
  const Frame oldest = downloads_.front().get();
  downloads_.pop_front();
  if (!oldest) {
    flag_damage();
    return AVERROR(EAGAIN);
  }
  av_frame_unref(&frame);
  av_frame_move_ref(&frame, oldest.get());
  return 0;
}

/// Null if that fails.
HardwareCodec::Frame HardwareCodec::download(const AVFrame& decoded) {
  const std::optional<int> format = hardware_.format_of(decoded);
  if (format != AV_PIX_FMT_NV12 && format != AV_PIX_FMT_P010) return nullptr;
  Frame frame = downloaded_.make(static_cast<AVPixelFormat>(*format), decoded.width, decoded.height);
  if (!frame || !hardware_.download(decoded, *frame)) return nullptr;
  if (format == AV_PIX_FMT_P010) {
    Frame planar = unpacked_.make(AV_PIX_FMT_YUV420P10, decoded.width, decoded.height);
    unpacker_.reset(sws_getCachedContext(unpacker_.release(), decoded.width, decoded.height, AV_PIX_FMT_P010,
                                         decoded.width, decoded.height, AV_PIX_FMT_YUV420P10, SWS_POINT,
                                         nullptr, nullptr, nullptr));
    if (!planar || !unpacker_ ||
        sws_scale(unpacker_.get(), frame->data, frame->linesize, 0, frame->height, planar->data,
                  planar->linesize) <= 0)
      return nullptr;
    frame = std::move(planar);
  }
  return av_frame_copy_props(frame.get(), &decoded) >= 0 ? std::move(frame) : nullptr;
}

void HardwareCodec::flush(bool is_at_key_frame) {
  downloader_.finish();
  downloads_.clear();
  VideoCodec::flush(is_at_key_frame);
}

}  // namespace marey::io
