#include "io/switching_codec.hpp"

#include <fmt/format.h>

#include <cmath>

#include "io/yuv_frames.hpp"
#include "marey/trace.hpp"

namespace marey::io {
namespace {

/// A change costs the decoding of the frames since the last key frame.
constexpr std::size_t max_cheap_replay = 8;

constexpr std::size_t max_reordered_frames = 64;

}  // namespace

SwitchingCodec::SwitchingCodec(const Path& path, const VideoPackets& packets, const SourceOptions& options)
    : path_(path),
      packets_(packets),
      options_(options),
      software_codec_(path, packets, options.decoder_threads) {}

SwitchingCodec::~SwitchingCodec() {
  if (hardware_.valid()) hardware_.wait();  // The process must not end while a driver starts.
}

void SwitchingCodec::stay_in_software(const std::string& why) {
  if (hardware_.valid()) std::exchange(hardware_, {}).wait();
  hardware_codec_.reset();
  choice_.reset();
  latest_.reset();
  options_.messages.decoder(path_, "software");
  if (options_.decoder == CodecChoice::hardware) {
    options_.messages.warn(fmt::format("{} is decoded in software, since {}", path_.string(), why));
  } else {
    note_ = "decoding in software, since " + why;
  }
}

/// A raw stream declares no length, so that is judged by its bytes.
double SwitchingCodec::frames_to_read(double pixels) const {
  constexpr double usual_bytes_a_pixel = 0.02;
  std::error_code no_size;
  const auto bytes = static_cast<double>(std::filesystem::file_size(path_, no_size));
  const std::int64_t length =
      packets_.expected_frames().value_or(no_size ? 0 : std::llround(bytes / usual_bytes_a_pixel / pixels));
  return static_cast<double>(std::min(length, options_.end_frame) - options_.first_frame);
}

void SwitchingCodec::choose_by_first_frame(const AVFrame& frame) {
  options_.messages.decoder(path_, "software");
  if (options_.decoder == CodecChoice::software) return;
  if (packets_.is_live() || options_.is_live) return stay_in_software("the hardware would delay live frames");
  const AVCodecParameters& stream = *packets_.stream().codecpar;
  if (!HardwareCodec::suits(frame, stream))
    return stay_in_software("hardware is used only for progressive 4:2:0 H.264, HEVC and VP9");

  if (options_.decoder == CodecChoice::automatic) {
    if (!packets_.is_file()) return stay_in_software("the input is a pipe");
    const double pixels = 1.0 * frame.width * frame.height;
    if (!repays_hardware(frames_to_read(pixels), pixels))
      return stay_in_software("the clip is too short to repay the hardware's start");
  }
  hardware_ = options_.open_hardware();
  if (options_.decoder == CodecChoice::automatic) choice_ = DecoderChoice::shared();
}

bool SwitchingCodec::follow_choice() {
  if (!note_.empty()) options_.messages.note(std::exchange(note_, ""));
  if (!hardware_.valid() || !can_replay_ || is_finishing_) return false;
  if (options_.decoder == CodecChoice::hardware) return !is_on_hardware_ && enter_hardware();

  const bool is_cheap = given_.size() <= max_cheap_replay && !follows_seek_;
  const DecoderChoice::Advice advice = choice_->advice();
  if (advice == DecoderChoice::Advice::software || advice == DecoderChoice::Advice::try_software) {
    if (advice == DecoderChoice::Advice::software && !is_on_hardware_)
      stay_in_software("that makes this job faster than the hardware does");
    if (!is_on_hardware_ || !is_cheap) return false;
    activate(false);
    return true;
  }
  const bool is_open = hardware_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  if (is_on_hardware_ || !is_open) return false;
  return (is_cheap || advice == DecoderChoice::Advice::hardware_at_once || hardware_.get() == nullptr) &&
         enter_hardware();
}

bool SwitchingCodec::enter_hardware() {
  if (hardware_.get() == nullptr) {
    stay_in_software("no hardware decoder was found");
    return false;
  }
  try {
    if (!hardware_codec_) hardware_codec_.emplace(path_, packets_, *hardware_.get());
  } catch (const Error&) {
    stay_in_software(hardware_.get()->name() + " does not take this stream");
    return false;
  }
  activate(true);
  return true;
}

void SwitchingCodec::activate(bool is_hardware) {
  is_on_hardware_ = is_hardware;
  to_skip_ = given_;
  (*this)->flush(true);
}

bool SwitchingCodec::leave_hardware(const std::string& why) {
  const bool was_on_hardware = is_on_hardware_;
  if (was_on_hardware) activate(false);
  if (hardware_.valid()) stay_in_software(why);
  return was_on_hardware;
}

bool SwitchingCodec::finish_in_software() {
  activate(false);
  return is_finishing_ = true;
}

/// Some key frames only begin a gradual refresh. And without timestamps, the frames that are shown before a
/// key frame and depend on earlier ones cannot be kept from a decoder that starts there.
bool SwitchingCodec::is_entry_point(const AVFrame& key_frame) const {
  const bool is_timed = packets_.has_timestamps() && key_frame.pts != AV_NOPTS_VALUE;
  const bool has_leading_frames = given_.upper_bound(serial_of(key_frame)) != given_.end();
  return key_frame.pict_type == AV_PICTURE_TYPE_I && (is_timed || !has_leading_frames);
}

bool SwitchingCodec::rejects(const AVFrame& frame, bool is_key) {
  if (!is_on_hardware_) return false;
  const std::string name = hardware_.get()->name();
  const AVCodecParameters& stream = *packets_.stream().codecpar;
  const bool is_new = !to_skip_.contains(serial_of(frame));
  if (!HardwareCodec::suits(frame, stream) || (is_new && is_key && !is_entry_point(frame)))
    return leave_hardware(name + " does not take the rest of this stream");
  if (!latest_) return false;
  if (!is_new && serial_of(frame) != serial_of(*latest_)) return false;
  if (is_new || !have_same_pixels(frame, *latest_))
    return leave_hardware(name + " gives other pixels than software");
  latest_.reset();
  if (!std::exchange(is_hardware_proven_, true)) {
    note_ = "decoding in hardware, with " + name;
    options_.messages.decoder(path_, name);
  }
  return false;
}

bool SwitchingCodec::accept(const AVFrame& frame, bool is_key) {
  if (!std::exchange(has_chosen_, true)) choose_by_first_frame(frame);
  const std::int64_t serial = serial_of(frame);
  if (to_skip_.erase(serial) > 0) return false;
  if (!hardware_.valid()) return true;

  if (is_key) {
    can_replay_ = is_entry_point(frame);
    follows_seek_ = follows_seek_ && given_.empty();
    given_.erase(given_.begin(), given_.lower_bound(serial));
  }
  given_.insert(serial);
  if (!can_replay_ && given_.size() > max_reordered_frames) given_.erase(given_.begin());
  if (!is_on_hardware_) latest_.reset(av_frame_clone(&frame));
  if (choice_) choice_->count_frame(is_on_hardware_, static_cast<int>(choice_.use_count()), trace_clock_us());
  return true;
}

void SwitchingCodec::flush(bool is_at_key_frame) {
  is_on_hardware_ = can_replay_ = false;
  follows_seek_ = true;
  is_finishing_ = false;
  given_.clear();
  to_skip_.clear();
  if (choice_) choice_->restart_timing();
  software_codec_.flush(is_at_key_frame);
}

}  // namespace marey::io
