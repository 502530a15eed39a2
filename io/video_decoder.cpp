#include "io/video_decoder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <string_view>

#include "io/ffmpeg.hpp"

namespace marey::io {
namespace {

/// Only a stream with hardly any key frames reaches this limit.
constexpr std::size_t max_kept_packet_bytes = 256 << 20;

constexpr auto why_damage_needs_software = "the video is damaged";

std::string_view bytes_in(const AVPacket& packet) {
  return {reinterpret_cast<const char*>(packet.data), static_cast<std::size_t>(packet.size)};
}

/// Zeros at the end are padding, and so are those before the 1 of a start code.
bool has_zeros_within(std::string_view bytes, std::size_t min_run) {
  const std::string zeros(min_run, '\0');
  while (const void* run = memmem(bytes.data(), bytes.size(), zeros.data(), zeros.size())) {
    const std::size_t after = bytes.find_first_not_of('\0', static_cast<const char*>(run) - bytes.data());
    if (after == std::string_view::npos) return false;
    if (bytes[after] != 1) return true;
    bytes.remove_prefix(after);
  }
  return false;
}

/// Whether an H.264 or HEVC slice contains a run of zeros, as left by an unreadable sector or an unfinished
/// download. A valid slice never does, but the decoders often accept it.
bool has_blank_sector(const AVPacket& packet, const AVCodecParameters& stream) {
  const bool is_h264 = stream.codec_id == AV_CODEC_ID_H264;
  if (!is_h264 && stream.codec_id != AV_CODEC_ID_HEVC) return false;

  // Only in MP4 and Matroska does each NAL unit begin with its length. Elsewhere a recorder may put its own
  // headers between the units, with short runs of zeros.
  constexpr std::size_t min_run_in_slice = 16, min_run_in_stream = 256;
  const int size_at = is_h264 ? 4 : 21;
  if (stream.extradata_size <= size_at || stream.extradata[0] != 1)
    return has_zeros_within(bytes_in(packet), min_run_in_stream);
  const std::size_t length_bytes = (stream.extradata[size_at] & 3) + 1;
  for (std::string_view rest = bytes_in(packet); rest.size() > length_bytes;) {
    std::size_t length = 0;
    for (const unsigned char byte : rest.substr(0, length_bytes)) length = length << 8 | byte;
    if (length == 0 || length > rest.size() - length_bytes) return false;  // The decoder detects it.
    const std::string_view unit = rest.substr(length_bytes, length);
    const int type = is_h264 ? unit[0] & 31 : unit[0] >> 1 & 63;
    const bool is_slice = is_h264 ? type == 1 || type == 5 : type < 32;
    if (is_slice && has_zeros_within(unit, min_run_in_slice)) return true;
    rest.remove_prefix(length_bytes + length);
  }
  return false;
}

/// True only if the packet's end is known to be intact, so that damage in the next one did not begin in it.
bool has_intact_end(const AVPacket& packet, AVCodecID codec) {
  if (codec != AV_CODEC_ID_MJPEG) return false;
  const std::string_view bytes = bytes_in(packet), padding("\0\xFF", 2);
  return bytes.substr(0, bytes.find_last_not_of(padding) + 1).ends_with("\xFF\xD9");
}

}  // namespace

VideoDecoder::VideoDecoder(const Path& path, VideoPackets& packets, const SourceOptions& options)
    : path_(path), packets_(packets), codec_(path, packets, options) {}

std::optional<DecodedFrame> VideoDecoder::next() {
  if (!packets_.is_file()) return decode();
  if (!waiting_) waiting_ = decode();
  for (bool is_skipping = false; waiting_; is_skipping = true) {
    last_found_.reset();
    std::optional<DecodedFrame> frame = std::exchange(waiting_, decode());
    if (is_skipping && !frame->is_after_damage) continue;
    if (!last_found_ || !corrupts(*last_found_, *frame->data)) return frame;
  }
  return std::nullopt;
}

std::optional<DecodedFrame> VideoDecoder::decode() {
  ffmpeg::Owned<AVFrame> frame(av_frame_alloc());
  if (!has_ended_) replay_if(codec_.follow_choice());
  for (;;) {
    if (has_ended_) return std::nullopt;
    const int status = codec_->receive(*frame);
    // A camera needs no damage search: a frame that USB has corrupted simply does not come out.
    if (codec_->take_damage_flag() && !packets_.is_live()) {
      if (codec_.is_on_hardware() && replay_if(codec_.leave_hardware("the hardware failed on this stream")))
        continue;
      find_damage();
    }
    if (status == AVERROR(EAGAIN)) {
      send_next();
    } else if (status == AVERROR_EOF) {
      has_ended_ = !first_damaged_ || !packets_.has_times_after_loss() || !resume_at_key_frame();
    } else if ((!first_damaged_ || precedes_damage(*frame)) && accept(*frame)) {
      break;
    }
  }
  has_begun_ = true;
  last_pts_ = frame->pts;
  return DecodedFrame{std::move(frame), std::exchange(has_resumed_, false)};
}

void VideoDecoder::restart(bool is_at_key_frame) {
  codec_.flush(is_at_key_frame);
  forget_before(first_kept_ + std::ssize(kept_));
  next_to_send_ = first_kept_;
  next_to_check_ = -1;
  first_damaged_.reset();
  waiting_.reset();
  has_begun_ = false;
  has_ended_ = false;
  has_resumed_ = false;
}

/// The packet with this serial number: a kept one, or the next from the file. Null after the last.
VideoPacket* VideoDecoder::packet(std::int64_t serial) {
  if (serial == first_kept_ + std::ssize(kept_)) {
    auto fresh = packets_.next();
    if (!fresh) return nullptr;
    kept_bytes_ += fresh->data->size;
    kept_.push_back(std::move(*fresh));
  }
  return &kept_.at(serial - first_kept_);
}

void VideoDecoder::forget_before(std::int64_t serial) {
  for (; first_kept_ < serial; ++first_kept_) {
    kept_bytes_ -= kept_.front().data->size;
    kept_.pop_front();
  }
}

bool VideoDecoder::is_from_key_packet(const AVFrame& frame) {
  const std::int64_t serial = serial_of(frame);
  return serial >= first_kept_ && serial < next_to_send_ && packet(serial)->is_key();
}

/// False for a frame that a change of codec repeats, or that brings one about.
bool VideoDecoder::accept(const AVFrame& frame) {
  const bool is_key = is_from_key_packet(frame);
  if (replay_if(codec_.rejects(frame, is_key)) || !codec_.accept(frame, is_key)) return false;
  // Once a key frame is out, no frame that is still to come depends on the packets before it.
  if (is_key) forget_before(serial_of(frame));
  return true;
}

bool VideoDecoder::replay_if(bool has_changed_codec) {
  if (has_changed_codec) next_to_send_ = first_kept_;
  return has_changed_codec;
}

/// True if software takes over, and starts again from the key frame.
bool VideoDecoder::leave_hardware_before(const VideoPacket* next, bool is_damaged) {
  if (!codec_.is_on_hardware()) return false;
  // Only software notices a last packet that is cut short, and only an MP4 tells that by itself.
  if (next == nullptr) return !packets_.lists_all_frames() && replay_if(codec_.finish_in_software());
  if (is_damaged) return replay_if(codec_.leave_hardware(why_damage_needs_software));
  const bool is_hard_to_restart =
      kept_bytes_ > max_kept_packet_bytes ||
      av_packet_get_side_data(next->data.get(), AV_PKT_DATA_NEW_EXTRADATA, nullptr) != nullptr;
  return is_hard_to_restart &&
         replay_if(codec_.leave_hardware("the hardware does not take the rest of this stream"));
}

void VideoDecoder::send_next() {
  VideoPacket* next = first_damaged_ ? nullptr : packet(next_to_send_);
  const bool is_damaged =
      next != nullptr && (next->follows_loss || has_blank_sector(*next->data, *packets_.stream().codecpar));
  if (leave_hardware_before(next, is_damaged)) return;
  if (is_damaged) mark_damaged(next_to_send_, next->follows_loss);
  if (next == nullptr || first_damaged_) return codec_->drain();
  codec_->send(*next->data, next_to_send_++);

  // A camera has few buffers, and needs them back.
  if (packets_.is_live()) forget_before(next_to_send_);
  while (kept_bytes_ > max_kept_packet_bytes && first_kept_ + 1 < next_to_send_) {
    codec_.forget_key_frame();
    forget_before(first_kept_ + 1);
  }
}

void VideoDecoder::find_damage() {
  if (!checker_) checker_.emplace(path_, packets_, 1);
  if (next_to_check_ < first_kept_) {
    // A recording may begin between two key frames. Packets before its first key frame are not damage.
    const auto first = has_begun_ ? kept_.begin() : std::ranges::find_if(kept_, &VideoPacket::is_key);
    if (first == kept_.end()) return;
    next_to_check_ = first_kept_ + (first - kept_.begin());
    checker_->flush(true);
  }
  const ffmpeg::Owned<AVFrame> frame(av_frame_alloc());
  for (; next_to_check_ < first_damaged_.value_or(next_to_send_); ++next_to_check_) {
    const bool is_taken = checker_->send(*packet(next_to_check_)->data, next_to_check_);
    while (checker_->receive(*frame) == 0) av_frame_unref(frame.get());
    if (checker_->take_damage_flag()) return mark_damaged(next_to_check_, !is_taken);
  }
}

void VideoDecoder::mark_damaged(std::int64_t serial, bool is_broken_from_start) {
  // Such damage most likely began in the previous packet, and decoders do not notice every broken end.
  if (is_broken_from_start && serial > first_kept_ &&
      !has_intact_end(*packet(serial - 1)->data, packets_.stream().codecpar->codec_id))
    --serial;
  first_damaged_ = serial;
  std::ignore = codec_.leave_hardware(why_damage_needs_software);
  if (!last_found_ || serial < last_found_->serial) last_found_ = {serial, packet(serial)->data->dts};
}

bool VideoDecoder::corrupts(DamagedPacket damaged, const AVFrame& frame) const {
  if (serial_of(frame) >= damaged.serial) return true;
  // In an AVI, a frame gets its time from the packet that pushes it out, which must be intact too.
  return packets_.has_times_after_loss() && frame.pts == AV_NOPTS_VALUE &&
         (frame.pkt_dts == AV_NOPTS_VALUE || frame.pkt_dts >= damaged.dts);
}

/// Whether the frame is intact, and no frame is missing before it.
bool VideoDecoder::precedes_damage(const AVFrame& frame) {
  const VideoPacket& damaged = *packet(*first_damaged_);
  if (corrupts({*first_damaged_, damaged.data->dts}, frame)) return false;
  if (!packets_.has_times_after_loss() || frame.pts == AV_NOPTS_VALUE) return true;
  return frame.pts <= damaged.previous_dts || !packets_.is_late(frame.pts, last_pts_);
}

bool VideoDecoder::resume_at_key_frame() {
  // A packet that only follows a loss may itself be intact.
  forget_before(*first_damaged_ + (packet(*first_damaged_)->follows_loss ? 0 : 1));
  while (packet(first_kept_) != nullptr && !kept_.front().is_key()) forget_before(first_kept_ + 1);
  if (kept_.empty()) return false;

  kept_.front().follows_loss = false;
  codec_.flush(true);
  next_to_send_ = first_kept_;
  next_to_check_ = -1;
  first_damaged_.reset();
  has_resumed_ = true;
  return true;
}

}  // namespace marey::io
