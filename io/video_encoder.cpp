#include "io/video_encoder.hpp"

extern "C" {
#include <libavutil/hwcontext.h>
}

#include <fmt/format.h>

namespace marey::io {
namespace {

/// The kind of frame in which an encoder takes this device's pictures, if it does.
std::optional<AVPixelFormat> hardware_format_of(const AVCodec& codec, const VideoHardware& hardware) {
  const AVHWDeviceType type = reinterpret_cast<const AVHWDeviceContext*>(hardware.device()->data)->type;
  for (int i = 0; const AVCodecHWConfig* config = avcodec_get_hw_config(&codec, i); ++i) {
    if (config->device_type == type && (config->methods & AV_CODEC_HW_CONFIG_METHOD_HW_FRAMES_CTX) != 0)
      return config->pix_fmt;
  }
  return std::nullopt;
}

}  // namespace

VideoEncoder::VideoEncoder(const AVCodec& codec, const VideoFormat& format)
    : context_(avcodec_alloc_context3(&codec)) {
  constexpr int max_aspect_term = 4096;
  constexpr std::array spaces{AVCOL_SPC_SMPTE170M, AVCOL_SPC_BT709, AVCOL_SPC_BT2020_NCL};
  context_->width = even_part(format.size).width;
  context_->height = even_part(format.size).height;
  context_->pix_fmt = AV_PIX_FMT_NV12;
  context_->colorspace = spaces.at(static_cast<std::size_t>(format.coding.standard));
  context_->color_range = format.coding.is_full_range ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
  context_->time_base = {1, 90000};
  context_->framerate = av_d2q(format.frame_rate, 100000);
  context_->sample_aspect_ratio = av_d2q(format.pixel_aspect, max_aspect_term);
  context_->thread_count = 0;
  context_->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
}

/// An encoder passes over the options that it does not know.
bool VideoEncoder::open(const std::string& options) {
  AVDictionary* dictionary = nullptr;
  av_dict_parse_string(&dictionary, options.c_str(), "=", " ", 0);
  const int status = avcodec_open2(context_.get(), nullptr, &dictionary);
  av_dict_free(&dictionary);
  return status >= 0;
}

std::optional<VideoEncoder> VideoEncoder::in_software(const VideoFormat& format) {
  const AVCodec* codec = avcodec_find_encoder(AV_CODEC_ID_H264);
  if (codec == nullptr) return std::nullopt;
  VideoEncoder encoder(*codec, format);
  if (!encoder.open(fmt::format("preset=superfast crf={}", format.quality_crf))) return std::nullopt;
  return encoder;
}

bool VideoEncoder::open_on(const VideoHardware& hardware, AVPixelFormat frame_format, int quality) {
  context_->hw_frames_ctx = av_hwframe_ctx_alloc(hardware.device());
  if (context_->hw_frames_ctx == nullptr) return false;
  auto& frames = *reinterpret_cast<AVHWFramesContext*>(context_->hw_frames_ctx->data);
  frames.format = context_->pix_fmt = frame_format;
  frames.sw_format = AV_PIX_FMT_NV12;
  frames.width = context_->width;
  frames.height = context_->height;
  context_->bit_rate = 0;
  return av_hwframe_ctx_init(context_->hw_frames_ctx) >= 0 &&
         open(fmt::format("qp={0} qp_i={0} qp_p={0}", quality));
}

bool VideoEncoder::encodes_a_frame() {
  const YuvShape shape{{context_->width, context_->height}};
  const std::vector<std::uint8_t> grey(YuvImage::bytes(shape), 128);
  const ffmpeg::Owned<AVPacket> packet(av_packet_alloc());
  return send({grey.data(), shape}, 0) >= 0 && drain() >= 0 && receive(*packet) >= 0;
}

std::optional<VideoEncoder> VideoEncoder::on(const VideoHardware& hardware, const VideoFormat& format) {
  void* cursor = nullptr;
  while (const AVCodec* codec = av_codec_iterate(&cursor)) {
    if (codec->id != AV_CODEC_ID_H264 || av_codec_is_encoder(codec) == 0) continue;
    const auto frame_format = hardware_format_of(*codec, hardware);
    if (!frame_format) continue;
    if (VideoEncoder trial(*codec, format);
        !trial.open_on(hardware, *frame_format, format.quality_crf) || !trial.encodes_a_frame())
      continue;
    if (VideoEncoder encoder(*codec, format); encoder.open_on(hardware, *frame_format, format.quality_crf))
      return encoder;
  }
  return std::nullopt;
}

int VideoEncoder::send(YuvImage::ConstView picture, std::int64_t pts) {
  // The encoder copies a frame whose memory is not counted.
  ffmpeg::Owned<AVFrame> frame(av_frame_alloc());
  frame->format = AV_PIX_FMT_NV12;
  frame->width = frame->linesize[0] = frame->linesize[1] = context_->width;
  frame->height = context_->height;
  frame->data[0] = const_cast<std::uint8_t*>(picture.luma().data);
  frame->data[1] = const_cast<std::uint8_t*>(picture.chroma().data);
  if (context_->hw_frames_ctx != nullptr) {
    ffmpeg::Owned<AVFrame> uploaded(av_frame_alloc());
    if (const int status = av_hwframe_get_buffer(context_->hw_frames_ctx, uploaded.get(), 0); status < 0)
      return status;
    if (const int status = av_hwframe_transfer_data(uploaded.get(), frame.get(), 0); status < 0)
      return status;
    frame = std::move(uploaded);
  }
  frame->sample_aspect_ratio = context_->sample_aspect_ratio;
  frame->color_range = context_->color_range;
  frame->colorspace = context_->colorspace;
  frame->pts = pts;
  return avcodec_send_frame(context_.get(), frame.get());
}

}  // namespace marey::io
