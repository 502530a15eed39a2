#pragma once

#include <optional>
#include <vector>

#include "engine/io/pipe_input.hpp"

namespace marey {

/// The packets of a file's main video stream.
class VideoPackets {
 public:
  /// Reads through `pipe` if there is one, which must outlast this.
  explicit VideoPackets(const Path& path, const PipeInput* pipe = nullptr);

  /// A camera, in the mode that it is set to. `wants_stop` ends the wait for its next frame.
  VideoPackets(const Path& camera, std::function<bool()> wants_stop);

  [[nodiscard]] const AVStream& stream() const { return *stream_; }
  [[nodiscard]] double frame_rate() const;
  [[nodiscard]] std::optional<std::int64_t> expected_frames() const;

  [[nodiscard]] bool is_live() const { return static_cast<bool>(wants_stop_); }

  /// False for a raw stream, whose timestamps FFmpeg makes up.
  [[nodiscard]] bool has_timestamps() const;

  /// The next packet, valid until the next call; null after the last.
  AVPacket* next();

  /// After the last packet: whether the file ends before it says it does.
  [[nodiscard]] bool is_cut_short() const;

  /// Goes to a key frame at or before the timestamp, as far as the container can tell.
  bool seek(std::int64_t timestamp);

  struct Entry {
    std::int64_t timestamp;
    bool is_key;
    friend auto operator<=>(Entry, Entry) = default;
  };
  /// Reads to the end, and lists the frames in the order shown. Empty if packets lack timestamps.
  std::vector<Entry> index();

 private:
  void choose_stream(const Path& path);

  ffmpeg::Owned<AVFormatContext> format_;
  ffmpeg::Owned<AVPacket> packet_{av_packet_alloc()};
  AVStream* stream_ = nullptr;
  std::function<bool()> wants_stop_;
  bool broke_off_ = false;
  std::optional<double> reached_s_;
};

}  // namespace marey
