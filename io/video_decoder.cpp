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

#ifdef AV_CODEC_FLAG_COPY_OPAQUE
void set_serial(AVCodecContext& /*codec*/, AVPacket& packet, std::int64_t serial) {
  packet.opaque = reinterpret_cast<void*>(serial);  // NOLINT(performance-no-int-to-ptr)
}
std::int64_t serial_of(const AVFrame& frame) { return reinterpret_cast<std::intptr_t>(frame.opaque); }
constexpr int serial_flag = AV_CODEC_FLAG_COPY_OPAQUE;
#else
void set_serial(AVCodecContext& codec, AVPacket& /*packet*/, std::int64_t serial) {
  codec.reordered_opaque = serial;
}
std::int64_t serial_of(const AVFrame& frame) { return frame.reordered_opaque; }
constexpr int serial_flag = 0;
#endif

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

VideoDecoder::Codec::Codec(const Path& path, const VideoPackets& packets, int threads) {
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
  ffmpeg::flag_concealment(*context_, damage_flag_);
  if (codec == nullptr || avcodec_open2(context_.get(), codec, nullptr) < 0) {
    throw file_error(
        path, fmt::format("FFmpeg cannot decode its {} video", avcodec_get_name(stream.codecpar->codec_id)));
  }
}

bool VideoDecoder::Codec::send(AVPacket& packet, std::int64_t serial) {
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

void VideoDecoder::Codec::drain() {
  const int status = avcodec_send_packet(context_.get(), nullptr);
  if (status < 0 && status != AVERROR_EOF) damage_flag_ = true;
}

int VideoDecoder::Codec::receive(AVFrame& frame) {
  for (;;) {
    const int status = avcodec_receive_frame(context_.get(), &frame);
    if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) return status;
    if (status < 0 || frame.decode_error_flags != 0) damage_flag_ = true;
    if (status >= 0) return 0;
  }
}

void VideoDecoder::Codec::flush(bool is_at_key_frame) {
  avcodec_flush_buffers(context_.get());
  damage_flag_ = false;
  awaits_key_frame_ = is_at_key_frame;
  key_timestamp_.reset();
}

VideoDecoder::VideoDecoder(const Path& path, VideoPackets& packets, int threads)
    : path_(path), packets_(packets), codec_(path, packets, threads) {}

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
  for (;;) {
    if (has_ended_) return std::nullopt;
    const int status = codec_.receive(*frame);
    // A camera needs no damage search: a frame that USB has corrupted simply does not come out.
    if (codec_.take_damage_flag() && !packets_.is_live()) find_damage();
    if (status == AVERROR(EAGAIN)) {
      send_next();
    } else if (status == AVERROR_EOF) {
      has_ended_ = !first_damaged_ || !packets_.has_times_after_loss() || !resume_at_key_frame();
    } else if (!first_damaged_ || precedes_damage(*frame)) {
      break;
    }
  }
  forget_before_key_of(*frame);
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

/// Once a key frame is out, no frame that is still to come depends on the packets before it.
void VideoDecoder::forget_before_key_of(const AVFrame& frame) {
  const std::int64_t serial = serial_of(frame);
  if (serial >= first_kept_ && serial < next_to_send_ && packet(serial)->is_key()) forget_before(serial);
}

void VideoDecoder::send_next() {
  VideoPacket* next = first_damaged_ ? nullptr : packet(next_to_send_);
  if (next != nullptr && next->follows_loss) {
    mark_damaged(next_to_send_, true);
  } else if (next != nullptr && has_blank_sector(*next->data, *packets_.stream().codecpar)) {
    mark_damaged(next_to_send_, false);
  }
  if (next == nullptr || first_damaged_) return codec_.drain();
  codec_.send(*next->data, next_to_send_++);

  // A camera has few buffers, and needs them back.
  if (packets_.is_live()) forget_before(next_to_send_);
  while (kept_bytes_ > max_kept_packet_bytes && first_kept_ + 1 < next_to_send_)
    forget_before(first_kept_ + 1);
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
