// Moves the decoding of a stream between the processor and a GPU's video engine, with no frame lost or
// changed.
//
// The new codec starts again at the last key frame, and the frames that have come out since are skipped. The
// hardware must first give one of those exactly as software did. At the first sign of trouble, software takes
// over for good, and so finds the damage that it would have found alone.
#pragma once

#include <set>

#include "io/decoder_choice.hpp"
#include "io/frame_source.hpp"
#include "io/video_codec.hpp"

namespace marey::io {

class SwitchingCodec {
 public:
  /// `packets` must outlast this. `path` is for messages.
  SwitchingCodec(const Path& path, const VideoPackets& packets, const SourceOptions& options);
  ~SwitchingCodec();

  /// The one in use.
  VideoCodec* operator->() { return is_on_hardware_ ? &*hardware_codec_ : &software_codec_; }

  [[nodiscard]] bool is_on_hardware() const { return is_on_hardware_; }

  // When one of these four returns true, the packets from the last key frame on must be sent again.

  /// Between two frames: changes to the codec that should be in use.
  [[nodiscard]] bool follow_choice();

  /// Gives up the hardware for good. `why` is told to the user.
  [[nodiscard]] bool leave_hardware(const std::string& why);

  /// Leaves the hardware until the next `flush`.
  [[nodiscard]] bool finish_in_software();

  /// Before `accept`: leaves the hardware if it has given this frame wrongly, or cannot go on after it.
  [[nodiscard]] bool rejects(const AVFrame& frame, bool is_key);

  /// False for a frame that has come out before.
  bool accept(const AVFrame& frame, bool is_key);

  /// After a seek or a loss, from which software starts.
  void flush(bool is_at_key_frame);

  /// The packets since the last key frame are no longer all kept.
  void forget_key_frame() { can_replay_ = false; }

 private:
  [[nodiscard]] bool is_entry_point(const AVFrame& key_frame) const;
  [[nodiscard]] double frames_to_read(double pixels) const;
  void choose_by_first_frame(const AVFrame& frame);
  void stay_in_software(const std::string& why);
  bool enter_hardware();
  void activate(bool is_hardware);

  Path path_;
  const VideoPackets& packets_;
  SourceOptions options_;
  VideoCodec software_codec_;
  std::optional<HardwareCodec> hardware_codec_;
  PendingHardware hardware_;               ///< Invalid if it is not to be used.
  std::shared_ptr<DecoderChoice> choice_;  ///< Under `auto`, while the hardware is an option.
  bool is_on_hardware_ = false;
  bool has_chosen_ = false;
  bool is_hardware_proven_ = false;
  std::string note_;  ///< Not yet told to the user.

  bool can_replay_ = false;
  bool is_finishing_ = false;
  bool follows_seek_ = false;       ///< No key frame but the seek's own has come out since.
  std::set<std::int64_t> given_;    ///< The serial numbers of the frames since the last key frame.
  std::set<std::int64_t> to_skip_;  ///< Those of them that the codec in use has yet to repeat.
  ffmpeg::Owned<AVFrame> latest_;   ///< Software's latest frame, until the hardware has given it too.
};

}  // namespace marey::io
