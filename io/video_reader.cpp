#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/opencv_views.hpp"
#include "engine/ops/yuv.hpp"
#include "io/deinterlacer.hpp"
#include "io/frame_converter.hpp"
#include "io/frame_source.hpp"
#include "io/image_files.hpp"
#include "io/video_index.hpp"
#include "io/yuv_frames.hpp"

namespace marey::io {
namespace {

VideoPackets open_packets(const Path& path, const PipeInput* pipe, const SourceOptions& options) {
  VideoPackets packets = options.allows_pipe && is_camera(path)
                             ? VideoPackets(path, camera_mode(path, options.messages), options.wants_stop)
                             : VideoPackets(path, pipe);
  require_size_within_limit(path, {packets.stream().codecpar->width, packets.stream().codecpar->height});
  return packets;
}

class VideoReader final : public FrameSource {
 public:
  VideoReader(Path path, const SourceOptions& options)
      : path_(std::move(path)),
        messages_(options.messages),
        pipe_(options.allows_pipe && is_pipe(path_) ? std::make_unique<PipeInput>(path_, options.wants_stop)
                                                    : nullptr),
        packets_(open_packets(path_, pipe_.get(), options)),
        orientation_(Orientation::of(packets_.stream())),
        decoder_(path_, packets_, options),
        deinterlacer_(path_) {
    if (!advance()) throw file_error(path_, "this is not a video, or it is cut short before its first frame");
    if (packets_.starts_between_key_frames() && !packets_.is_live() && held_.number == 0 &&
        frame_->best_effort_timestamp >= packets_.start_timestamp()) {
      messages_.warn(
          fmt::format("{}: its start is missing or damaged, so frame 0 is its first key frame, at {:.3f} s",
                      path_.string(), held_.time_s));
    }
    stored_size_ = {frame_->width, frame_->height};
    const AVPixFmtDescriptor* format = av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame_->format));
    has_colour_ = format->nb_components >= 3 || (format->flags & AV_PIX_FMT_FLAG_PAL) != 0;
    deep_format_ = deep_format_of(*frame_);
    yuv_coding_ = yuv_coding_of(*frame_);
    pixel_aspect_ = packets_.pixel_aspect(*frame_);
    if (packets_.is_live()) time_zero_s_ = held_.time_s;  // A camera's clock counts from the machine's start.
  }

  [[nodiscard]] const Path& name() const override { return path_; }
  [[nodiscard]] Size size() const override { return orientation_.apply(stored_size_); }
  [[nodiscard]] double pixel_aspect() const override {
    return orientation_.transpose ? 1 / pixel_aspect_ : pixel_aspect_;
  }
  [[nodiscard]] bool has_colour() const override { return has_colour_; }
  [[nodiscard]] bool has_own_times() const override { return true; }
  [[nodiscard]] bool can_rewind() const override { return !pipe_ && !packets_.is_live(); }
  [[nodiscard]] std::optional<DeepFormat> deep_format() const override { return deep_format_; }
  [[nodiscard]] std::optional<YuvCoding> yuv_coding() const override { return yuv_coding_; }
  [[nodiscard]] double frame_rate() const override { return packets_.frame_rate(); }
  [[nodiscard]] std::optional<std::int64_t> expected_frames() const override {
    return packets_.expected_frames();
  }
  [[nodiscard]] bool was_lost() const override { return was_lost_; }

  std::vector<double> frame_times_s() override {
    std::vector<double> times;
    for (const IndexEntry& entry : index()) times.push_back(seconds_of(entry.timestamp));
    return times;
  }

  void seek(std::int64_t frame) override {
    constexpr int cheaper_to_decode = 16;
    if (frame <= before_.number || (frame > held_.number + cheaper_to_decode && can_rewind()))
      jump_towards(frame);
    next_ = frame;
  }

  std::optional<double> read(ImageView<std::uint8_t> grey, ImageView<Bgr> colour) override {
    if (!reach_next()) return std::nullopt;
    convert(grey, colour);
    return finish_read();
  }

  void copy_yuv(YuvImage::View yuv) override {
    if (yuv_coding_of(*frame_) == yuv_coding_) return from_yuv_.read_yuv(*frame_, orientation_, yuv);
    // The stream has changed its format since the first frame.
    std::vector<Bgr> colours(size().area() + block_slack);
    convert({}, {colours.data(), size()});
    ops::convert_to_yuv({colours.data(), size()}, yuv);
  }

  std::optional<double> read_stored(cv::Mat& pixels) override {
    if (!reach_next()) return std::nullopt;
    pixels = to_stored_.convert(*frame_, orientation_);
    require_converted(!pixels.empty());
    return finish_read();
  }

 private:
  /// The number and time of an intact frame.
  struct Position {
    std::int64_t number = -1;
    double time_s = 0;
  };

  [[nodiscard]] double seconds_of(std::int64_t timestamp) const {
    return static_cast<double>(timestamp) * av_q2d(packets_.stream().time_base);
  }

  void require_converted(bool is_converted) const {
    if (!is_converted) throw file_error(path_, "FFmpeg cannot convert its pixel format");
  }

  void convert(ImageView<std::uint8_t> grey, ImageView<Bgr> colour) {
    const bool is_usual = yuv_coding_of(*frame_).has_value();
    if (grey.data != nullptr && is_usual) from_yuv_.read_grey(*frame_, orientation_, grey);
    require_converted(grey.data == nullptr || is_usual ||
                      to_grey_.convert(*frame_, orientation_, as_mat(grey)));
    if (colour.data == nullptr) return;
    const auto planar =
        is_usual && frame_->format == AV_PIX_FMT_NV12 ? from_yuv_.split_chroma(*frame_) : nullptr;
    require_converted(to_colour_.convert(planar ? *planar : *frame_, orientation_, as_mat(colour)));
  }

  /// Makes `frame_` the first good frame from `next_` on. False at the end.
  bool reach_next() {
    while (held_.number < next_) {
      if (advance()) continue;
      report_end();
      return false;
    }
    if (Size{frame_->width, frame_->height} != stored_size_) {
      throw file_error(path_,
                       fmt::format("the size changes from {}x{} to {}x{} at frame {}", stored_size_.width,
                                   stored_size_.height, frame_->width, frame_->height, held_.number));
    }
    return true;
  }

  void report_end() const {
    const std::int64_t first_missing = held_.number + 1;
    if (packets_.is_live())
      throw file_error(path_, fmt::format("the camera stopped at frame {}", first_missing));
    if (packets_.is_cut_short() || (decoder_.ends_in_damage() && !packets_.has_times_after_loss()))
      throw file_error(path_, fmt::format("the video is cut short or damaged at frame {}", first_missing));
    if (decoder_.ends_in_damage()) {
      messages_.warn(
          fmt::format("{}: the frames from {} ({:.3f} s) to its end are damaged, and are passed over",
                      path_.string(), first_missing, held_.time_s + 1 / frame_rate()));
    }
  }

  /// Returns the time of frame `next_` and steps past it. Warns once for each run of lost frames.
  double finish_read() {
    const std::int64_t number = next_++;
    was_lost_ = number < held_.number;
    if (!was_lost_) return held_.time_s - time_zero_s_;

    const auto time_of = [&](std::int64_t lost) {
      const double share =
          static_cast<double>(lost - before_.number) / static_cast<double>(held_.number - before_.number);
      return std::lerp(before_.time_s, held_.time_s, share);
    };
    if (const std::int64_t first = before_.number + 1, last = held_.number - 1;
        std::exchange(reported_loss_, first) != first) {
      messages_.warn(
          first == last
              ? fmt::format("{}: frame {} ({:.3f} s) is damaged, and is passed over", path_.string(), first,
                            time_of(first))
              : fmt::format("{}: frames {} to {} ({:.3f} to {:.3f} s) are damaged, and are passed over",
                            path_.string(), first, last, time_of(first), time_of(last)));
    }
    return time_of(number);
  }

  std::optional<DecodedFrame> next_progressive_frame() {
    for (;;) {
      if (auto frame = deinterlacer_.pop()) return frame;
      auto decoded = decoder_.next();
      if (!decoded) {
        deinterlacer_.finish();
        return deinterlacer_.pop();
      }
      const AVCodecParameters& stream = *packets_.stream().codecpar;
      if (is_interlaced(*decoded->data, stream) && !std::exchange(has_fields_, true))
        messages_.note(path_.string() + " is interlaced, so each frame is completed from its first field");
      deinterlacer_.push(std::move(*decoded), stream);
    }
  }

  /// Decodes the next good frame into `frame_`, and gives it its number and time. False at the end.
  bool advance() {
    std::optional<DecodedFrame> decoded = next_progressive_frame();
    if (!decoded) return false;
    frame_ = std::move(decoded->data);
    const std::int64_t timestamp = frame_->best_effort_timestamp;
    const bool is_timed = packets_.has_timestamps() && timestamp != AV_NOPTS_VALUE;
    const bool is_first = held_.number < 0;
    if (is_first && !first_timestamp_)
      first_timestamp_ = decoded->is_after_damage ? start_timestamp() : timestamp;
    before_ = held_;
    if (is_first) before_.time_s = (is_timed ? seconds_of(*first_timestamp_) : 0) - 1 / frame_rate();

    ++held_.number;
    held_.time_s = is_timed                    ? seconds_of(timestamp)
                   : packets_.has_timestamps() ? before_.time_s + 1 / frame_rate()
                                               : static_cast<double>(held_.number) / frame_rate();
    if (decoded->is_after_damage && is_timed)
      held_.number = std::max(held_.number, number_after_loss(timestamp));
    return true;
  }

  /// What the first frame's timestamp would be, were it not lost. An AVI times a frame when it leaves the
  /// decoder.
  [[nodiscard]] std::int64_t start_timestamp() const {
    const int delay = frame_->pts == AV_NOPTS_VALUE ? packets_.stream().codecpar->video_delay : 0;
    return packets_.start_timestamp() + std::llround(delay / frame_rate() / seconds_of(1));
  }

  /// The number of the frame after a loss, from the index. Without one, it is estimated from the time gap.
  std::int64_t number_after_loss(std::int64_t timestamp) {
    if (can_rewind() && !index().empty()) {
      // The demuxer may have stepped over the damage without noticing it.
      const std::int64_t last_good = std::clamp<std::int64_t>(before_.number, 0, std::ssize(*index_) - 1);
      if (!packets_.lists_all_frames())
        add_lost_frames(*index_, (*index_)[last_good].timestamp, timestamp, packets_);
      return std::ranges::lower_bound(*index_, timestamp, {}, &IndexEntry::timestamp) - index_->begin();
    }
    const double steps = (held_.time_s - before_.time_s) * frame_rate();
    return steps > 0 && steps < max_lost_frames ? before_.number + std::llround(steps) : held_.number;
  }

  /// The index, built on first use. It is empty unless its first frame is the first one decoded.
  const std::vector<IndexEntry>& index() {
    if (!can_rewind()) throw file_error(path_, "a pipe or a camera can be read only once");
    if (!index_) index_ = index_video(path_);
    if (!index_->empty() && index_->front().timestamp != first_timestamp_) index_->clear();
    return *index_;
  }

  void restart(bool is_at_key_frame) {
    decoder_.restart(is_at_key_frame);
    deinterlacer_.clear();
    before_ = held_ = {};
  }

  /// Seeks to a key frame whose number is certain, strictly before `frame` because deinterlacing looks one
  /// frame back. The index maps numbers to timestamps; without one, this restarts from the first frame.
  void jump_towards(std::int64_t frame) {
    const auto& entries = index();
    const auto key_before = [&](std::int64_t number) {
      std::int64_t key = std::max<std::int64_t>(std::min(number, std::ssize(entries)) - 1, 0);
      while (key > 0 && !entries[key].is_key) --key;
      return key;
    };
    // A key frame may be damaged, or the container may land elsewhere.
    constexpr int max_tries = 4;
    std::int64_t key = key_before(frame);
    for (int tries = 0; tries < max_tries; ++tries, key = key_before(key)) {
      if (held_.number >= 0 && key <= held_.number + 1 && before_.number < frame) return;
      if (key == 0) break;
      if (go_to_key(key, entries[key].timestamp)) return;
    }
    packets_ = VideoPackets(path_);
    restart(false);
  }

  bool go_to_key(std::int64_t number, std::int64_t timestamp) {
    restart(true);
    if (!packets_.seek(timestamp)) return false;
    std::optional<DecodedFrame> decoded;
    while ((decoded = next_progressive_frame()) && decoded->data->best_effort_timestamp < timestamp) {
    }
    if (!decoded || decoded->data->best_effort_timestamp != timestamp) return false;
    frame_ = std::move(decoded->data);
    // This frame was decoded without its predecessor. With `before_` set, a seek to it goes further back.
    before_ = held_ = {number, seconds_of(timestamp)};
    return true;
  }

  Path path_;
  Messages messages_;
  std::unique_ptr<PipeInput> pipe_;
  VideoPackets packets_;
  Orientation orientation_;
  VideoDecoder decoder_;
  Deinterlacer deinterlacer_;
  FrameConverter to_grey_{AV_PIX_FMT_GRAY8};
  FrameConverter to_colour_{AV_PIX_FMT_BGR24};
  DeepConverter to_stored_;
  YuvReader from_yuv_;

  Size stored_size_;
  double pixel_aspect_ = 1;
  bool has_colour_ = true;
  bool has_fields_ = false;
  std::optional<DeepFormat> deep_format_;
  std::optional<YuvCoding> yuv_coding_;
  std::optional<std::vector<IndexEntry>> index_;
  std::optional<std::int64_t> first_timestamp_;
  double time_zero_s_ = 0;

  ffmpeg::Owned<AVFrame> frame_;
  Position held_;    ///< Of `frame_`.
  Position before_;  ///< Of the previous intact frame. Those between the two are lost.
  std::int64_t next_ = 0;
  bool was_lost_ = false;
  std::int64_t reported_loss_ = -1;  ///< The first frame of the last loss that was warned of.
};

}  // namespace

std::unique_ptr<FrameSource> open_video(const Path& path, const SourceOptions& options) {
  return std::make_unique<VideoReader>(path, options);
}

}  // namespace marey::io
