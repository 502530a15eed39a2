#include "engine/io/video_packets.hpp"

#include <algorithm>
#include <cmath>
#include <thread>

#include "engine/io/camera.hpp"
#include "engine/io/image_files.hpp"

namespace marey {

VideoPackets::VideoPackets(const Path& path, const PipeInput* pipe) {
  ffmpeg::silence();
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
  // Looking into a stream decodes some of it, so what the container says of its size comes first.
  for (unsigned i = 0; status >= 0 && i < format->nb_streams; ++i)
    require_size_within_limit(path,
                              {format->streams[i]->codecpar->width, format->streams[i]->codecpar->height});
  if (status >= 0) status = avformat_find_stream_info(format, nullptr);
  if (status < 0 && pipe != nullptr)
    throw file_error(path,
                     "the pipe gave no video that can be read as it comes, such as Matroska, NUT or MPEG-TS");
  if (status < 0) throw file_error(path, "this is not a video, or it is cut short or damaged");
  choose_stream(path);
}

VideoPackets::VideoPackets(const Path& camera, std::function<bool()> wants_stop)
    : wants_stop_(std::move(wants_stop)) {
  ffmpeg::silence();
  const AVInputFormat& reader = camera_format(camera);
  AVFormatContext* format = avformat_alloc_context();
  format->flags |= AVFMT_FLAG_NONBLOCK;
  const int status = avformat_open_input(&format, camera.c_str(), &reader, nullptr);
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

AVPacket* VideoPackets::next() {
  while (!broke_off_) {
    av_packet_unref(packet_.get());
    if (const int status = av_read_frame(format_.get(), packet_.get()); status < 0) {
      if (status == AVERROR(EAGAIN) && wants_stop_ && !wants_stop_()) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
        continue;
      }
      broke_off_ = status != AVERROR_EOF;
      break;
    }
    if (const std::int64_t begin = std::max(packet_->pts, packet_->dts); begin != AV_NOPTS_VALUE) {
      const double end_s = (static_cast<double>(begin) + static_cast<double>(packet_->duration)) *
                           av_q2d(format_->streams[packet_->stream_index]->time_base);
      reached_s_ = std::max(reached_s_.value_or(end_s), end_s);
    }
    // A packet that the end of the file cuts in two comes flagged as corrupt.
    broke_off_ =
        (packet_->flags & AV_PKT_FLAG_CORRUPT) != 0 && format_->pb != nullptr && avio_feof(format_->pb) != 0;
    if (!broke_off_ && packet_->stream_index == stream_->index) return packet_.get();
  }
  return nullptr;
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
  const std::string_view container = format_->iformat->name;
  const double slack_s = 2.5 / frame_rate();
  if (container == "avi") {
    return reached_s_.value_or(0) + slack_s <
           static_cast<double>(stream_->nb_frames) * av_q2d(stream_->time_base);
  }
  return container.starts_with("matroska") &&
         format_->duration_estimation_method == AVFMT_DURATION_FROM_STREAM &&
         reached_s_.value_or(0) + slack_s < static_cast<double>(format_->duration) / AV_TIME_BASE;
}

bool VideoPackets::seek(std::int64_t timestamp) {
  broke_off_ = false;
  return av_seek_frame(format_.get(), stream_->index, timestamp, AVSEEK_FLAG_BACKWARD) >= 0;
}

std::vector<VideoPackets::Entry> VideoPackets::index() {
  std::vector<Entry> entries;
  if (!has_timestamps()) return entries;
  while (const AVPacket* packet = next()) {
    if (packet->pts == AV_NOPTS_VALUE) return {};
    if ((packet->flags & AV_PKT_FLAG_DISCARD) != 0) continue;  // An edit list hides it.
    entries.push_back({packet->pts, (packet->flags & AV_PKT_FLAG_KEY) != 0});
  }
  std::ranges::sort(entries);
  if (std::ranges::adjacent_find(entries, {}, &Entry::timestamp) != entries.end()) return {};
  return entries;
}

}  // namespace marey
