#include "io/video_output.hpp"

#include <algorithm>
#include <cmath>

#include "io/ffmpeg.hpp"

namespace marey::io {

struct VideoOutput::Encoder {
  void check(int status) {
    if (status < 0 && failure == 0) failure = status;
    if (failure < 0) throw file_error(path, "cannot write the video: " + ffmpeg::message(failure));
  }

  /// With null, flushes.
  void encode(const AVFrame* next) {
    check(avcodec_send_frame(codec.get(), next));
    while (avcodec_receive_packet(codec.get(), packet.get()) >= 0) {
      packet->duration = av_rescale_q(1, av_inv_q(codec->framerate), codec->time_base);
      av_packet_rescale_ts(packet.get(), codec->time_base, format->streams[0]->time_base);
      check(av_interleaved_write_frame(format.get(), packet.get()));
    }
  }

  Path path;
  ffmpeg::Owned<AVFormatContext> format;
  ffmpeg::Owned<AVCodecContext> codec;
  ffmpeg::Owned<SwsContext> scaler;
  ffmpeg::Owned<AVFrame> frame{av_frame_alloc()};
  ffmpeg::Owned<AVPacket> packet{av_packet_alloc()};
  std::optional<double> start_s;
  int failure = 0;
};

bool has_video_ending(const Path& path) {
  const std::string ending = ending_of(path);
  return ending == ".mp4" || ending == ".mov" || ending == ".mkv";
}

VideoOutput::VideoOutput(const Path& path, Size size, double frame_rate, double pixel_aspect, int quality_crf)
    : Output(path), encoder_(std::make_unique<Encoder>()) {
  ffmpeg::silence();
  require_not_folder();
  const std::string ending = ending_of(path);
  if (!has_video_ending(path)) {
    throw UsageError(path.string() + ": a video's name must end in .mp4, .mov or .mkv");
  }
  if (std::min(size.width, size.height) < 2)
    throw file_error(path, "a video needs frames of at least 2x2 pixels");
  const AVCodec* h264 = avcodec_find_encoder(AV_CODEC_ID_H264);
  if (h264 == nullptr) throw file_error(path, "this build of FFmpeg has no H.264 encoder");

  Encoder& e = *encoder_;
  e.path = path;
  AVFormatContext* format = nullptr;
  e.check(avformat_alloc_output_context2(&format, nullptr, nullptr, ("video" + ending).c_str()));
  e.format.reset(format);

  e.codec.reset(avcodec_alloc_context3(h264));
  e.codec->width = e.frame->width = size.width / 2 * 2;
  e.codec->height = e.frame->height = size.height / 2 * 2;
  e.frame->format = e.codec->pix_fmt = AV_PIX_FMT_YUV420P;
  e.codec->colorspace = AVCOL_SPC_SMPTE170M;  // What the scaler converts to.
  e.codec->time_base = {1, 90000};
  e.codec->framerate = av_d2q(frame_rate, 100000);
  constexpr int max_aspect_term = 4096;
  e.codec->sample_aspect_ratio = e.frame->sample_aspect_ratio = av_d2q(pixel_aspect, max_aspect_term);
  e.codec->thread_count = 0;
  e.codec->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  AVDictionary* options = nullptr;
  av_dict_set(&options, "preset", "superfast", 0);
  av_dict_set_int(&options, "crf", quality_crf, 0);
  const int opened = avcodec_open2(e.codec.get(), h264, &options);
  av_dict_free(&options);
  e.check(opened);

  AVStream* stream = avformat_new_stream(format, nullptr);
  stream->time_base = e.codec->time_base;
  stream->sample_aspect_ratio = e.codec->sample_aspect_ratio;
  stream->avg_frame_rate = e.codec->framerate;
  e.check(avcodec_parameters_from_context(stream->codecpar, e.codec.get()));
  e.check(avio_open(&format->pb, ("file:" + draft().string()).c_str(), AVIO_FLAG_WRITE));
  e.check(avformat_write_header(format, nullptr));
  e.check(av_frame_get_buffer(e.frame.get(), 0));
  e.frame->pts = -1;
  e.scaler.reset(sws_getContext(e.frame->width, e.frame->height, AV_PIX_FMT_BGR24, e.frame->width,
                                e.frame->height, AV_PIX_FMT_YUV420P, SWS_BILINEAR, nullptr, nullptr,
                                nullptr));
}

VideoOutput::~VideoOutput() = default;

void VideoOutput::write(ImageView<const Bgr> image, double time_s) {
  Encoder& e = *encoder_;
  e.check(av_frame_make_writable(e.frame.get()));
  const std::array<const std::uint8_t*, 4> planes{reinterpret_cast<const std::uint8_t*>(image.data)};
  const std::array<int, 4> strides{static_cast<int>(image.stride * sizeof(Bgr))};
  e.check(sws_scale(e.scaler.get(), planes.data(), strides.data(), 0, e.frame->height, e.frame->data,
                    e.frame->linesize));
  if (!e.start_s) e.start_s = time_s;
  e.frame->pts =
      std::max<std::int64_t>(std::llround((time_s - *e.start_s) * e.codec->time_base.den), e.frame->pts + 1);
  e.encode(e.frame.get());
}

void VideoOutput::close() {
  Encoder& e = *encoder_;
  e.encode(nullptr);
  e.check(av_write_trailer(e.format.get()));
  e.check(avio_closep(&e.format->pb));
}

}  // namespace marey::io
