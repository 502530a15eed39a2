#include "io/video_packets.hpp"

extern "C" {
#include <libavutil/intreadwrite.h>
#include <libavutil/opt.h>
}

#include <algorithm>
#include <cmath>
#include <fstream>
#include <ranges>
#include <thread>

#include "io/ffmpeg.hpp"
#include "io/image_files.hpp"

namespace marey::io {
namespace {

/// An AVI chunk's header: its name and its size.
constexpr int avi_header_bytes = 8;

}  // namespace

VideoPackets::VideoPackets(const Path& path, const PipeInput* pipe)
    : path_(pipe == nullptr ? path : Path()), last_position_(-1) {
  ffmpeg::silence();
  const ffmpeg::DemuxerErrors errors(error_positions_);
  if (pipe == nullptr) require_readable(path);

  // A path names a local file, whatever it looks like and whatever a playlist in it asks for.
  AVDictionary* options = nullptr;
  av_dict_set(&options, "protocol_whitelist", "file", 0);
  av_dict_set(&options, "pattern_type", "none", 0);
  AVFormatContext* format = avformat_alloc_context();
  if (pipe != nullptr) format->pb = pipe->context();
  int status = avformat_open_input(&format, ("file:" + path.string()).c_str(), nullptr, &options);
  av_dict_free(&options);
  format_.reset(format);
  // Probing a stream decodes some of it, so first check the size that the container declares.
  for (unsigned i = 0; status >= 0 && i < format->nb_streams; ++i)
    require_size_within_limit(path,
                              {format->streams[i]->codecpar->width, format->streams[i]->codecpar->height});
  // Check for an index now: FFmpeg builds one while it reads an AVI that has none.
  for (unsigned i = 0; status >= 0 && i < format->nb_streams; ++i)
    has_index_ = has_index_ || avformat_index_get_entries_count(format->streams[i]) > 0;
  if (status >= 0) status = avformat_find_stream_info(format, nullptr);
  if (status < 0 && pipe != nullptr)
    throw file_error(path,
                     "the pipe gave no video that can be read as it comes, such as Matroska, NUT or MPEG-TS");
  if (status < 0) throw file_error(path, "this is not a video, or it is cut short or damaged");
  choose_stream(path);
}

VideoPackets::VideoPackets(const Path& camera, const CameraMode& mode, std::function<bool()> wants_stop)
    : wants_stop_(std::move(wants_stop)) {
  ffmpeg::silence();
  const AVInputFormat& reader = camera_format(camera);
  AVFormatContext* format = avformat_alloc_context();
  format->flags |= AVFMT_FLAG_NONBLOCK;
  AVDictionary* options = nullptr;
  if (!mode.format.empty()) av_dict_set(&options, "input_format", mode.format.c_str(), 0);
  if (!mode.frame_rate.empty()) av_dict_set(&options, "framerate", mode.frame_rate.c_str(), 0);
  const int status = avformat_open_input(&format, camera.c_str(), &reader, &options);
  av_dict_free(&options);
  format_.reset(format);
  if (status == AVERROR(EBUSY)) throw file_error(camera, "another program is using this camera");
  if (status == AVERROR(EACCES))
    throw file_error(camera, "you may not read it; cameras belong to the group 'video'");
  if (status < 0)
    throw file_error(camera, "this device is no camera that gives video: " + ffmpeg::message(status));
  choose_stream(camera);
}

void VideoPackets::choose_stream(const Path& path) {
  AVFormatContext* format = format_.get();
  const int best = av_find_best_stream(format, AVMEDIA_TYPE_VIDEO, -1, -1, nullptr, 0);
  // FFmpeg would draw a text file as a terminal's screen, and an audio file's cover as one frame.
  if (best < 0 || format->streams[best]->codecpar->codec_id == AV_CODEC_ID_ANSI ||
      (format->streams[best]->disposition & AV_DISPOSITION_ATTACHED_PIC) != 0) {
    throw file_error(path, "this is not a video: it holds no video stream");
  }
  stream_ = format->streams[best];
}

double VideoPackets::frame_rate() const {
  const AVRational rate =
      is_live() ? stream_->avg_frame_rate : av_guess_frame_rate(format_.get(), stream_, nullptr);
  return rate.num > 0 && rate.den > 0 ? av_q2d(rate) : 25;
}

std::optional<std::int64_t> VideoPackets::expected_frames() const {
  if (stream_->nb_frames > 0) return stream_->nb_frames;
  if (format_->duration > 0)
    return std::llround(static_cast<double>(format_->duration) / AV_TIME_BASE * frame_rate());
  return std::nullopt;
}

bool VideoPackets::has_timestamps() const {
  return is_live() ||
         ((format_->iformat->flags & AVFMT_NOTIMESTAMPS) == 0 && stream_->start_time != AV_NOPTS_VALUE);
}

double VideoPackets::pixel_aspect(AVFrame& frame) const {
  const AVRational aspect = av_guess_sample_aspect_ratio(format_.get(), stream_, &frame);
  return aspect.num > 0 && aspect.den > 0 ? av_q2d(aspect) : 1;
}

std::optional<VideoPacket> VideoPackets::next() {
  VideoPacket packet;
  if (ahead_.empty()) {
    packet.data = read();
  } else {
    packet.data = std::move(ahead_.front());
    ahead_.pop_front();
  }
  if (!packet.data) return std::nullopt;

  // These demuxers skip damage silently, so each needs its own test for lost packets.
  AVPacket& data = *packet.data;
  if (container().starts_with("matroska")) packet.follows_loss = follows_matroska_error(data);
  if (container() == "mpegts") packet.follows_loss = is_at_ts_loss(data) || follows_ts_hole(data);
  if (is_avi()) packet.follows_loss = has_index_ ? restamp_by_avi_index(data) : follows_avi_hole(data);

  // FFmpeg parses a packet to detect a key frame, which fails if its start is damaged. So trust the index.
  if (const AVIndexEntry* first = avformat_index_get_entry(stream_, 0);
      last_position_ == -1 && first != nullptr && (first->flags & AVINDEX_KEYFRAME) != 0 &&
      (first->timestamp == data.dts || first->timestamp == data.pts))
    data.flags |= AV_PKT_FLAG_KEY;

  // Matroska and AVI, which can show a loss at their very start, both count time from 0.
  if (packet.follows_loss && last_position_ == -1 && container() != "mpegts") start_timestamp_ = 0;
  if (packet.is_key() && !start_timestamp_)
    start_timestamp_ = data.pts != AV_NOPTS_VALUE ? data.pts : data.dts;
  if (!start_timestamp_) has_leading_packets_ = true;
  if (data.pos >= 0) last_position_ = data.pos;
  packet.previous_dts = std::exchange(last_dts_, data.dts);
  return packet;
}

ffmpeg::Owned<AVPacket> VideoPackets::read() {
  const ffmpeg::DemuxerErrors errors(error_positions_);
  ffmpeg::Owned<AVPacket> packet(av_packet_alloc());
  while (!broke_off_) {
    av_packet_unref(packet.get());
    if (const int status = av_read_frame(format_.get(), packet.get()); status < 0) {
      if (status == AVERROR(EAGAIN) && wants_stop_ && !wants_stop_()) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
        continue;
      }
      broke_off_ = status != AVERROR_EOF;
      break;
    }
    if (const std::int64_t begin = std::max(packet->pts, packet->dts); begin != AV_NOPTS_VALUE) {
      const double end_s = (static_cast<double>(begin) + static_cast<double>(packet->duration)) *
                           av_q2d(format_->streams[packet->stream_index]->time_base);
      reached_s_ = std::max(reached_s_.value_or(end_s), end_s);
    }
    // A packet that the end of the file cuts in two comes flagged as corrupt.
    broke_off_ =
        (packet->flags & AV_PKT_FLAG_CORRUPT) != 0 && format_->pb != nullptr && avio_feof(format_->pb) != 0;
    if (!broke_off_ && packet->stream_index == stream_->index) return packet;
  }
  return nullptr;
}

bool VideoPackets::follows_matroska_error(const AVPacket& packet) {
  // The demuxer reads ahead, so an error may lie beyond this packet.
  const auto is_passed = [&](std::int64_t position) { return position <= packet.pos; };
  const bool has_error = last_position_ && std::ranges::any_of(error_positions_, [&](std::int64_t position) {
                           return position > *last_position_ && is_passed(position);
                         });
  std::erase_if(error_positions_, is_passed);
  return has_error;
}

/// Corrects a packet's times from the AVI's index. The demuxer times chunks by counting them, so each one
/// that it misses makes all later ones early. Returns whether some were missed just before this packet.
bool VideoPackets::restamp_by_avi_index(AVPacket& packet) {
  const auto entry_at = [&](int i) { return avformat_index_get_entry(stream_, i); };
  const auto entries = std::views::iota(0, avformat_index_get_entries_count(stream_));
  const auto found = std::ranges::lower_bound(entries, packet.pos - avi_header_bytes, {},
                                              [&](int i) { return entry_at(i)->pos; });
  if (packet.dts == AV_NOPTS_VALUE) return false;
  const std::int64_t shift_before = avi_shift_;
  if (found != entries.end() && entry_at(*found)->pos == packet.pos - avi_header_bytes) {
    const AVIndexEntry& entry = *entry_at(*found);
    avi_shift_ = entry.timestamp - packet.dts;
    if (avi_shift_ != 0) {
      const bool is_key = (entry.flags & AVINDEX_KEYFRAME) != 0;
      packet.flags = (packet.flags & ~AV_PKT_FLAG_KEY) | (is_key ? AV_PKT_FLAG_KEY : 0);
    }
  }
  packet.dts += avi_shift_;
  if (packet.pts != AV_NOPTS_VALUE) packet.pts += avi_shift_;
  return avi_shift_ != shift_before;
}

/// Without an index, only the chain of chunks from the packet before shows whether the demuxer has missed
/// any.
bool VideoPackets::follows_avi_hole(const AVPacket& packet) const {
  if (!is_file() || last_position_.value_or(-1) < 0 || packet.pos < 0) return false;
  std::ifstream file(path_, std::ios::binary);
  std::array<char, avi_header_bytes> header{};
  std::int64_t at = *last_position_ - avi_header_bytes;
  while (at < packet.pos - avi_header_bytes && file.seekg(at).read(header.data(), avi_header_bytes)) {
    const std::string_view name(header.data(), 4);
    if (!std::ranges::all_of(name, [](unsigned char letter) { return std::isalnum(letter) != 0; }))
      return true;
    const std::int64_t bytes =
        name == "LIST" || name == "RIFF" ? 4 : AV_RL32(&header[4]);  // Lists are entered.
    at += avi_header_bytes + bytes;
    if (bytes % 2 != 0 && file.seekg(at).peek() != '0')
      ++at;  // Not every recorder pads before "00dc" or "01wb".
  }
  return at > packet.pos - avi_header_bytes + 1;
}

/// The demuxer flags a packet as corrupt up to two packets before a break in the continuity counter.
/// Recordings that were concatenated have such a break too, but there a key frame follows with no time
/// missing.
bool VideoPackets::is_at_ts_loss(const AVPacket& packet) {
  if ((packet.flags & AV_PKT_FLAG_CORRUPT) == 0) return false;
  while (ahead_.size() < 2) {
    ffmpeg::Owned<AVPacket> later = read();
    if (!later) return true;
    ahead_.push_back(std::move(later));
  }
  const AVPacket* before = &packet;
  for (const auto& later : ahead_) {
    if (is_late(later->dts, before->dts)) return true;
    if ((later->flags & AV_PKT_FLAG_KEY) != 0) return false;
    before = later.get();
  }
  return true;
}

/// The continuity counter has only 16 values, so the demuxer misses one hole in 16. Where time is missing,
/// this checks in the file whether each transport packet in between still begins with its sync byte.
bool VideoPackets::follows_ts_hole(const AVPacket& packet) const {
  if (!is_file() || last_position_.value_or(-1) < 0 || !is_late(packet.dts, last_dts_)) return false;
  constexpr std::int64_t plain_bytes = 188, camcorder_bytes = 192;  // M2TS adds a timestamp.
  std::int64_t step = plain_bytes;
  av_opt_get_int(format_->priv_data, "ts_packetsize", 0, &step);
  std::ifstream file(path_, std::ios::binary);
  file.seekg(*last_position_ + (step == camcorder_bytes ? camcorder_bytes - plain_bytes : 0));
  for (std::int64_t at = *last_position_; at < packet.pos; at += step) {
    if (file.get() != 0x47) return true;
    file.ignore(step - 1);
  }
  return false;
}

bool VideoPackets::is_late(std::int64_t timestamp, std::int64_t previous) const {
  if (timestamp == AV_NOPTS_VALUE || previous == AV_NOPTS_VALUE) return false;
  return (static_cast<double>(timestamp) - static_cast<double>(previous)) * av_q2d(stream_->time_base) *
             frame_rate() >
         1.75;
}

bool VideoPackets::is_cut_short() const {
  if (broke_off_) return true;

  // A container with an index names the bytes that should be there.
  if (const int count = avformat_index_get_entries_count(stream_);
      count > 0 && format_->pb != nullptr && format_->pb->seekable != 0) {
    const AVIndexEntry* last = avformat_index_get_entry(stream_, count - 1);
    if (last->pos + last->size > avio_size(format_->pb)) return true;
  }

  // Others declare their length at the start.
  const bool ends_in_error = container().starts_with("matroska") && !error_positions_.empty();
  const double slack_s = (ends_in_error ? 0.5 : 2.5) / frame_rate();
  if (is_avi()) {
    return reached_s_.value_or(0) + slack_s <
           static_cast<double>(stream_->nb_frames - avi_shift_) * av_q2d(stream_->time_base);
  }
  return container().starts_with("matroska") &&
         format_->duration_estimation_method == AVFMT_DURATION_FROM_STREAM &&
         reached_s_.value_or(0) + slack_s < static_cast<double>(format_->duration) / AV_TIME_BASE;
}

bool VideoPackets::seek(std::int64_t timestamp) {
  broke_off_ = false;
  ahead_.clear();
  error_positions_.clear();
  last_position_.reset();
  last_dts_ = AV_NOPTS_VALUE;
  avi_shift_ = 0;
  return av_seek_frame(format_.get(), stream_->index, timestamp, AVSEEK_FLAG_BACKWARD) >= 0;
}

}  // namespace marey::io
