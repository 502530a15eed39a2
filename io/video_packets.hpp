#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "io/camera.hpp"
#include "io/pipe_input.hpp"

namespace marey::io {

struct VideoPacket {
  ffmpeg::Owned<AVPacket> data;
  bool follows_loss = false;  ///< The container is damaged just before it, so packets may be missing.
  /// Every frame shown up to this time came in an earlier packet.
  std::int64_t previous_dts = AV_NOPTS_VALUE;

  [[nodiscard]] bool is_key() const { return (data->flags & AV_PKT_FLAG_KEY) != 0; }
};

/// The packets of a file's main video stream.
class VideoPackets {
 public:
  /// Reads through `pipe` if there is one, which must outlast this.
  explicit VideoPackets(const Path& path, const PipeInput* pipe = nullptr);

  /// A camera, in that mode. `wants_stop` ends the wait for its next frame.
  VideoPackets(const Path& camera, const CameraMode& mode, std::function<bool()> wants_stop);

  [[nodiscard]] const AVStream& stream() const { return *stream_; }
  [[nodiscard]] double frame_rate() const;
  [[nodiscard]] std::optional<std::int64_t> expected_frames() const;

  /// A stored pixel's width over its height.
  [[nodiscard]] double pixel_aspect(AVFrame& frame) const;

  [[nodiscard]] bool is_live() const { return static_cast<bool>(wants_stop_); }

  [[nodiscard]] bool is_file() const { return !path_.empty(); }

  /// Whether every frame that the file should have is listed in it, however damaged its data is.
  [[nodiscard]] bool lists_all_frames() const { return container().starts_with("mov"); }

  /// False for a raw stream, whose timestamps FFmpeg makes up.
  [[nodiscard]] bool has_timestamps() const;

  /// False where only a count of the packets gives the times: in a raw stream, and in an AVI without its
  /// index.
  [[nodiscard]] bool has_times_after_loss() const { return has_timestamps() && (!is_avi() || has_index_); }

  /// When the first frame is shown, even if it is lost. Valid once a key frame's packet has been read.
  [[nodiscard]] std::int64_t start_timestamp() const { return start_timestamp_.value_or(0); }

  /// True once a key frame has come, if other packets came before it.
  [[nodiscard]] bool starts_between_key_frames() const { return start_timestamp_ && has_leading_packets_; }

  /// Whether at least one frame is missing between two timestamps.
  [[nodiscard]] bool is_late(std::int64_t timestamp, std::int64_t previous) const;

  /// Nothing after the last.
  std::optional<VideoPacket> next();

  /// After the last packet: whether the file ends before it says it does.
  [[nodiscard]] bool is_cut_short() const;

  /// Goes to a key frame at or before the timestamp, as far as the container can tell.
  bool seek(std::int64_t timestamp);

 private:
  void choose_stream(const Path& path);
  [[nodiscard]] std::string_view container() const { return format_->iformat->name; }
  [[nodiscard]] bool is_avi() const { return container() == "avi"; }

  ffmpeg::Owned<AVPacket> read();
  bool follows_matroska_error(const AVPacket& packet);
  bool restamp_by_avi_index(AVPacket& packet);
  [[nodiscard]] bool follows_avi_hole(const AVPacket& packet) const;
  bool is_at_ts_loss(const AVPacket& packet);
  [[nodiscard]] bool follows_ts_hole(const AVPacket& packet) const;

  Path path_;  ///< Empty for a pipe or a camera.
  ffmpeg::Owned<AVFormatContext> format_;
  AVStream* stream_ = nullptr;
  std::function<bool()> wants_stop_;
  bool broke_off_ = false;
  std::optional<double> reached_s_;
  std::optional<std::int64_t> start_timestamp_;
  bool has_leading_packets_ = false;

  std::deque<ffmpeg::Owned<AVPacket>> ahead_;
  std::vector<std::int64_t> error_positions_;  ///< Where in the file the demuxer has met errors.
  std::optional<std::int64_t>
      last_position_;  ///< The previous packet's file position: -1 at the start, and empty after a seek.
  std::int64_t last_dts_ = AV_NOPTS_VALUE;
  bool has_index_ = false;
  std::int64_t avi_shift_ = 0;  ///< The true chunk number minus the demuxer's count.
};

}  // namespace marey::io
