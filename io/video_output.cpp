#include "io/video_output.hpp"

#include <algorithm>
#include <cmath>

#include "engine/ops/yuv.hpp"
#include "io/video_encoder.hpp"

namespace marey::io {

struct VideoOutput::Stream {
  void check(int status) {
    if (status < 0 && failure == 0) failure = status;
    if (failure < 0) throw file_error(path, "cannot write the video: " + ffmpeg::message(failure));
  }

  void choose_encoder() {
    const VideoHardware* found = hardware.valid() ? hardware.get() : nullptr;
    if (found != nullptr) encoder = VideoEncoder::on(*found, format);
    if (encoder)
      return messages.note("encoding in hardware, with " + std::string(encoder->context().codec->name));
    if (choice == CodecChoice::hardware)
      messages.warn(path.string() +
                    " is encoded in software, since no hardware encoder was found that takes it");
    encoder = VideoEncoder::in_software(format);
    if (!encoder) throw file_error(path, "this build of FFmpeg has no H.264 encoder that takes such frames");
  }

  void start() {
    if (encoder) return;
    choose_encoder();
    const AVCodecContext& codec = encoder->context();
    AVStream* stream = avformat_new_stream(file.get(), nullptr);
    stream->time_base = codec.time_base;
    stream->sample_aspect_ratio = codec.sample_aspect_ratio;
    stream->avg_frame_rate = codec.framerate;
    check(avcodec_parameters_from_context(stream->codecpar, &codec));
    check(avformat_write_header(file.get(), nullptr));
  }

  void write_packets() {
    const AVCodecContext& codec = encoder->context();
    for (int status = 0; (status = encoder->receive(*packet)) != AVERROR(EAGAIN) && status != AVERROR_EOF;) {
      check(status);
      packet->duration = av_rescale_q(1, av_inv_q(codec.framerate), codec.time_base);
      av_packet_rescale_ts(packet.get(), codec.time_base, file->streams[0]->time_base);
      check(av_interleaved_write_frame(file.get(), packet.get()));
    }
  }

  Path path;
  VideoFormat format;
  CodecChoice choice;
  Messages messages;
  PendingHardware hardware{};
  ffmpeg::Owned<AVFormatContext> file{};
  std::optional<VideoEncoder> encoder{};
  ffmpeg::Owned<AVPacket> packet{av_packet_alloc()};
  std::vector<std::uint8_t> converted{};
  std::optional<double> start_s{};
  std::int64_t last_pts = -1;
  int failure = 0;
};

bool has_video_ending(const Path& path) {
  const std::string ending = ending_of(path);
  return ending == ".mp4" || ending == ".mov" || ending == ".mkv";
}

VideoOutput::VideoOutput(const Path& path, const VideoFormat& format, CodecChoice encoder, Messages messages)
    : Output(path), stream_(new Stream{path, format, encoder, std::move(messages)}) {
  ffmpeg::silence();
  require_not_folder();
  if (!has_video_ending(path))
    throw UsageError(path.string() + ": a video's name must end in .mp4, .mov or .mkv");
  if (std::min(format.size.width, format.size.height) < 2)
    throw file_error(path, "a video needs frames of at least 2x2 pixels");

  AVFormatContext* file = nullptr;
  stream_->check(
      avformat_alloc_output_context2(&file, nullptr, nullptr, ("video" + ending_of(path)).c_str()));
  stream_->file.reset(file);
  stream_->check(avio_open(&file->pb, ("file:" + draft().string()).c_str(), AVIO_FLAG_WRITE));
  // The hardware starts beside the engine, and the first frame waits for it.
  if (encoder == CodecChoice::software) {
    stream_->start();
  } else {
    stream_->hardware = open_video_hardware();
  }
}

VideoOutput::~VideoOutput() {
  if (stream_->hardware.valid()) stream_->hardware.wait();  // The process must not end while a driver starts.
}

void VideoOutput::write(YuvImage::ConstView picture, double time_s) {
  Stream& stream = *stream_;
  stream.start();
  if (!stream.start_s) stream.start_s = time_s;
  const std::int64_t pts = std::llround((time_s - *stream.start_s) * stream.encoder->context().time_base.den);
  stream.last_pts = std::max(pts, stream.last_pts + 1);
  stream.check(stream.encoder->send(picture, stream.last_pts));
  stream.write_packets();
}

void VideoOutput::write(ImageView<const Bgr> picture, double time_s) {
  const YuvShape shape{even_part(stream_->format.size), stream_->format.coding};
  stream_->converted.resize(YuvImage::bytes(shape) + block_slack);
  const YuvImage::View yuv{stream_->converted.data(), shape};
  ops::convert_to_yuv(picture, yuv);
  write(yuv, time_s);
}

void VideoOutput::close() {
  Stream& stream = *stream_;
  stream.start();
  stream.check(stream.encoder->drain());
  stream.write_packets();
  stream.check(av_write_trailer(stream.file.get()));
  stream.check(avio_closep(&stream.file->pb));
}

}  // namespace marey::io
