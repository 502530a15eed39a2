// Decodes packets into frames, and skips the frames that damage has corrupted.
//
// A damaged frame corrupts all that are predicted from it, so everything up to the next key frame is skipped.
// Decoding runs on several threads, which report damage late and without naming the packet. The packets since
// the last key frame are therefore kept, and at a sign of damage a second decoder goes through them one by
// one. The result is the same for any number of threads, and an intact file costs no extra decoding.
#pragma once

#include "io/switching_codec.hpp"

namespace marey::io {

struct DecodedFrame {
  ffmpeg::Owned<AVFrame> data;
  bool is_after_damage = false;  ///< The first frame after skipped ones.
};

class VideoDecoder {
 public:
  /// `packets` must outlast this. `path` is for messages.
  VideoDecoder(const Path& path, VideoPackets& packets, const SourceOptions& options);

  /// The next frame in presentation order; empty after the last.
  std::optional<DecodedFrame> next();

  /// Resets the decoder after `packets` has been moved, to a key frame or else to its start.
  void restart(bool is_at_key_frame);

  /// At the end of the video: whether damaged packets were skipped after the last frame.
  [[nodiscard]] bool ends_in_damage() const { return first_damaged_.has_value(); }

 private:
  struct DamagedPacket {
    std::int64_t serial;
    std::int64_t dts;
  };

  std::optional<DecodedFrame> decode();
  VideoPacket* packet(std::int64_t serial);
  void forget_before(std::int64_t serial);
  bool is_from_key_packet(const AVFrame& frame);
  bool accept(const AVFrame& frame);
  bool replay_if(bool has_changed_codec);
  bool leave_hardware_before(const VideoPacket* next, bool is_damaged);
  void send_next();
  void find_damage();
  void mark_damaged(std::int64_t serial, bool is_broken_from_start);
  [[nodiscard]] bool corrupts(DamagedPacket damaged, const AVFrame& frame) const;
  bool precedes_damage(const AVFrame& frame);
  bool resume_at_key_frame();

  Path path_;
  VideoPackets& packets_;
  SwitchingCodec codec_;
  std::optional<VideoCodec> checker_;  ///< The single-threaded decoder that locates damage.

  std::deque<VideoPacket> kept_;
  std::size_t kept_bytes_ = 0;

  // Serial numbers of packets.
  std::int64_t first_kept_ = 0;
  std::int64_t next_to_send_ = 0;
  std::int64_t next_to_check_ = -1;
  std::optional<std::int64_t> first_damaged_;

  /// The earliest damage found since a frame was returned. Unlike `first_damaged_`, it survives resuming.
  std::optional<DamagedPacket> last_found_;
  /// A frame held back until the packet after its own is known to be intact.
  std::optional<DecodedFrame> waiting_;
  std::int64_t last_pts_ = AV_NOPTS_VALUE;
  bool has_begun_ = false;    ///< A frame has come out since the start.
  bool has_resumed_ = false;  ///< Decoding has resumed after damage, and no frame has come out since.
  bool has_ended_ = false;
};

}  // namespace marey::io
