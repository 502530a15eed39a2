#include "engine/io/video_reader.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "engine/io/camera.hpp"
#include "engine/io/frame_converter.hpp"
#include "engine/io/image_files.hpp"
#include "engine/io/video_packets.hpp"

namespace marey {
namespace {

class VideoReader final : public FrameSource {
 public:
  VideoReader(Path path, const SourceOptions& options)
      : path_(std::move(path)),
        pipe_(options.allows_pipe && is_pipe(path_) ? std::make_unique<PipeInput>(path_, options.wants_stop)
                                                    : nullptr),
        packets_(options.allows_pipe && is_camera(path_) ? VideoPackets(path_, options.wants_stop)
                                                         : VideoPackets(path_, pipe_.get())) {
    const AVStream& stream = packets_.stream();
    require_size_within_limit(path_, {stream.codecpar->width, stream.codecpar->height});
    orientation_ = Orientation::of(stream);

    const AVCodec* codec = avcodec_find_decoder(stream.codecpar->codec_id);
    decoder_.reset(avcodec_alloc_context3(codec));
    avcodec_parameters_to_context(decoder_.get(), stream.codecpar);
    decoder_->pkt_timebase = stream.time_base;
    decoder_->thread_count = options.decoder_threads;
    if (packets_.is_live()) decoder_->thread_type = FF_THREAD_SLICE;  // Threads on frames each hold one back.
    // Only the decoder can tell that a raw stream is cut short, and by default it would paint over the gap.
    if (!packets_.has_timestamps()) decoder_->err_recognition |= AV_EF_EXPLODE;
    if (codec == nullptr || avcodec_open2(decoder_.get(), codec, nullptr) < 0) {
      throw file_error(path_, fmt::format("FFmpeg cannot decode its {} video",
                                          avcodec_get_name(stream.codecpar->codec_id)));
    }

    if (!decode()) throw file_error(path_, "this is not a video, or it is cut short before its first frame");
    stored_size_ = {frame_->width, frame_->height};
    const AVPixFmtDescriptor* format = av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame_->format));
    has_colour_ = format->nb_components >= 3 || (format->flags & AV_PIX_FMT_FLAG_PAL) != 0;
    first_timestamp_ = frame_->best_effort_timestamp;
    if (packets_.is_live()) time_zero_s_ = time_s_;  // A camera's clock counts from the machine's start.
  }

  [[nodiscard]] const Path& name() const override { return path_; }
  [[nodiscard]] Size size() const override { return orientation_.apply(stored_size_); }
  [[nodiscard]] bool has_colour() const override { return has_colour_; }
  [[nodiscard]] bool has_own_times() const override { return true; }
  [[nodiscard]] double frame_rate() const override { return packets_.frame_rate(); }
  [[nodiscard]] std::optional<std::int64_t> expected_frames() const override {
    return packets_.expected_frames();
  }

  std::vector<double> frame_times_s() override {
    std::vector<double> times;
    for (const auto& entry : index())
      times.push_back(static_cast<double>(entry.timestamp) * av_q2d(packets_.stream().time_base));
    return times;
  }

  void seek(std::int64_t frame) override {
    if (frame == next_ - 1 && holds_last_read_) --next_, decoded_ = true, holds_last_read_ = false;
    constexpr int cheaper_to_decode = 16;
    if (frame < next_ || (frame > next_ + cheaper_to_decode && can_rewind())) jump_towards(frame);
    for (; next_ < frame && (decoded_ || decode()); ++next_) decoded_ = false;
  }

  std::optional<double> read(ImageView<std::uint8_t> grey, ImageView<Bgr> colour) override {
    if (!decoded_ && !decode()) {
      if (packets_.is_live()) throw file_error(path_, fmt::format("the camera stopped at frame {}", next_));
      if (damaged_ || packets_.is_cut_short()) {
        throw file_error(path_, fmt::format("the video is cut short or damaged at frame {}", next_));
      }
      return std::nullopt;
    }
    if (Size{frame_->width, frame_->height} != stored_size_) {
      throw file_error(path_,
                       fmt::format("the size changes from {}x{} to {}x{} at frame {}", stored_size_.width,
                                   stored_size_.height, frame_->width, frame_->height, next_));
    }
    if ((grey.data != nullptr && !to_grey_.convert(*frame_, orientation_, grey)) ||
        (colour.data != nullptr && !to_colour_.convert(*frame_, orientation_, colour))) {
      throw file_error(path_, "FFmpeg cannot convert its pixel format");
    }
    decoded_ = false;
    holds_last_read_ = true;
    ++next_;
    return time_s_ - time_zero_s_;
  }

 private:
  /// Decodes frame number `next_` into `frame_`. After an error, the decoder gives up the frames it holds.
  bool decode() {
    holds_last_read_ = false;
    for (;;) {
      const int status = avcodec_receive_frame(decoder_.get(), frame_.get());
      if (status == AVERROR_EOF) return decoded_ = false;
      if (status >= 0) break;
      // A camera's frame that USB has spoilt is left out.
      if (status != AVERROR(EAGAIN) && !packets_.is_live()) damaged_ = true;
      AVPacket* packet = damaged_ ? nullptr : packets_.next();
      const int sent = avcodec_send_packet(decoder_.get(), packet);
      if (sent < 0 && sent != AVERROR_EOF && sent != AVERROR(EAGAIN) && !packets_.is_live()) damaged_ = true;
    }
    if (!packets_.has_timestamps()) {
      if (frame_->decode_error_flags != 0) return damaged_ = true, decoded_ = false;
      time_s_ = static_cast<double>(next_) / frame_rate();
    } else if (frame_->best_effort_timestamp != AV_NOPTS_VALUE) {
      time_s_ = static_cast<double>(frame_->best_effort_timestamp) * av_q2d(packets_.stream().time_base);
    } else {
      time_s_ = next_ == 0 ? 0 : time_s_ + 1 / frame_rate();
    }
    return decoded_ = true;
  }

  [[nodiscard]] bool can_rewind() const { return !pipe_ && !packets_.is_live(); }

  void flush() {
    avcodec_flush_buffers(decoder_.get());
    decoded_ = holds_last_read_ = damaged_ = false;
  }

  /// Empty unless it begins with the frame that decoding does.
  const std::vector<VideoPackets::Entry>& index() {
    if (!can_rewind()) throw file_error(path_, "a pipe or a camera can be read only once");
    if (!index_) index_ = VideoPackets(path_).index();
    if (!index_->empty() && index_->front().timestamp != first_timestamp_) index_->clear();
    return *index_;
  }

  /// Moves to a frame at or before `frame` whose number is certain. The index gives each number its
  /// timestamp; where there is none, or the container lands elsewhere, that frame is the first.
  void jump_towards(std::int64_t frame) {
    const auto& entries = index();
    std::int64_t key = entries.empty() ? 0 : std::min(frame, std::ssize(entries) - 1);
    while (key > 0 && !entries[key].is_key) --key;
    if (key <= next_ && next_ <= frame) return;

    flush();
    if (key > 0 && packets_.seek(entries[key].timestamp)) {
      while (decode() && frame_->best_effort_timestamp < entries[key].timestamp) {
      }
      next_ = key;
      if (decoded_ && !damaged_ && frame_->best_effort_timestamp == entries[key].timestamp) return;
      flush();
    }
    packets_ = VideoPackets(path_);
    next_ = 0;
  }

  Path path_;
  std::unique_ptr<PipeInput> pipe_;
  VideoPackets packets_;
  ffmpeg::Owned<AVCodecContext> decoder_;
  ffmpeg::Owned<AVFrame> frame_{av_frame_alloc()};
  Orientation orientation_;
  Size stored_size_;
  bool has_colour_ = true;
  FrameConverter<std::uint8_t> to_grey_;
  FrameConverter<Bgr> to_colour_;
  std::optional<std::vector<VideoPackets::Entry>> index_;
  std::int64_t first_timestamp_ = 0;
  std::int64_t next_ = 0;
  bool decoded_ = false;          ///< `frame_` holds frame `next_`.
  bool holds_last_read_ = false;  ///< It still holds the frame before.
  bool damaged_ = false;
  double time_s_ = 0;
  double time_zero_s_ = 0;
};

}  // namespace

std::unique_ptr<FrameSource> open_video(const Path& path, const SourceOptions& options) {
  return std::make_unique<VideoReader>(path, options);
}

}  // namespace marey
