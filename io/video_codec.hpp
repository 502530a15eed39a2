#pragma once

#include <atomic>

#include "io/ordered_workers.hpp"
#include "io/video_hardware.hpp"
#include "io/video_packets.hpp"

namespace marey::io {

/// The serial number of the packet that a frame was decoded from.
std::int64_t serial_of(const AVFrame& frame);

/// One of FFmpeg's decoders. Packets have serial numbers, which their frames carry.
class VideoCodec {
 public:
  VideoCodec(const Path& path, const VideoPackets& packets, int threads)
      : VideoCodec(path, packets, threads, nullptr) {}
  virtual ~VideoCodec() = default;

  /// False if the decoder refuses the packet.
  bool send(AVPacket& packet, std::int64_t serial);
  void drain();

  /// 0 with a frame, AVERROR(EAGAIN) for more packets, or AVERROR_EOF.
  virtual int receive(AVFrame& frame);

  /// Resets the decoder. With `is_at_key_frame`, frames that are shown before the next packet's are
  /// dropped, since they may be predicted from earlier ones.
  virtual void flush(bool is_at_key_frame);

  /// Whether there has been a sign of damage since the last call.
  bool take_damage_flag() { return damage_flag_.exchange(false); }

 protected:
  VideoCodec(const Path& path, const VideoPackets& packets, int threads, const VideoHardware* hardware);

  void flag_damage() { damage_flag_ = true; }

 private:
  std::atomic<bool> damage_flag_ = false;
  ffmpeg::Owned<AVCodecContext> context_;
  bool awaits_key_frame_ = false;
  std::optional<std::int64_t> key_timestamp_;
};

/// Decodes on a GPU's video engine, while a thread of its own downloads the frames before. Whatever goes
/// wrong sets the damage flag.
class HardwareCodec final : public VideoCodec {
 public:
  /// Only for codecs whose standard fixes every bit of the result, and for the frames that video engines
  /// take.
  static bool suits(const AVFrame& frame, const AVCodecParameters& stream);

  /// Frames of 8 bits come as NV12, and those of 10 bits as from software.
  HardwareCodec(const Path& path, const VideoPackets& packets, VideoHardware& hardware);

  int receive(AVFrame& frame) override;
  void flush(bool is_at_key_frame) override;

 private:
  using Frame = ffmpeg::Owned<AVFrame>;

  Frame download(const AVFrame& decoded);

  VideoHardware& hardware_;
  ffmpeg::FramePool downloaded_, unpacked_;
  ffmpeg::Owned<SwsContext> unpacker_;
  std::deque<std::future<Frame>> downloads_;
  OrderedWorkers downloader_;
};

}  // namespace marey::io
