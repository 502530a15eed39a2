#include "io/frame_converter.hpp"

extern "C" {
#include <libavutil/imgutils.h>
#include <libavutil/opt.h>
}

#include <opencv2/core.hpp>

#include "marey/data.hpp"

namespace marey::io {
namespace {

/// FFmpeg's SIMD code writes whole rows only if the stride is a multiple of 16 pixels, and needs padding
/// after the last row.
cv::Mat padded_image(Size size, int type) {
  const int stride = pieces(size.width, 16) * 16;
  return cv::Mat(size.height + pieces(block_slack, stride), stride, type)({0, 0, size.width, size.height});
}

const AVPixFmtDescriptor& layout_of(const AVFrame& frame) {
  return *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format));
}

/// Whether each channel is a plane of its own, in a type that OpenCV has. Such planes are copied directly,
/// since FFmpeg's scaler would shift values of under 16 bits, and clip floats to 1.
bool has_plain_planes(const AVPixFmtDescriptor& layout) {
  const AVComponentDescriptor& first = layout.comp[0];
  if ((layout.flags & AV_PIX_FMT_FLAG_BE) != 0) return false;
  return (layout.flags & AV_PIX_FMT_FLAG_FLOAT) != 0 ? first.step == 4 && first.depth == 32
                                                     : layout.nb_components == 1 && first.step == 2;
}

}  // namespace

Orientation Orientation::of(const AVStream& stream) {
#if LIBAVFORMAT_VERSION_INT >= AV_VERSION_INT(60, 15, 100)
  const AVPacketSideData* side_data = av_packet_side_data_get(
      stream.codecpar->coded_side_data, stream.codecpar->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
  const std::uint8_t* data = side_data != nullptr ? side_data->data : nullptr;
#else
  const std::uint8_t* data = av_stream_get_side_data(&stream, AV_PKT_DATA_DISPLAYMATRIX, nullptr);
#endif
  if (data == nullptr) return {};
  // The matrix takes (x, y) to (m[0] x + m[3] y, m[1] x + m[4] y).
  const auto* m = reinterpret_cast<const std::int32_t*>(data);
  const bool transpose = std::abs(std::int64_t{m[1]}) > std::abs(std::int64_t{m[0]});
  return {transpose, m[transpose ? 3 : 0] < 0, m[transpose ? 1 : 4] < 0};
}

void Orientation::turn(const cv::Mat& stored, const cv::Mat& out) const {
  if (transpose) {
    cv::transpose(stored, out);
  } else {
    stored.copyTo(out);
  }
  if (flip_x) cv::flip(out, out, 1);
  if (flip_y) cv::flip(out, out, 0);
}

bool FrameConverter::scale(const AVFrame& frame, const cv::Mat& out) {
  if (const std::array<int, 3> input{frame.format, frame.color_range, frame.colorspace};
      !scaler_ || input != scaler_input_) {
    // The ranges must be set before the scaler starts, or it may choose a plain copy.
    const int full_range = frame.color_range == AVCOL_RANGE_JPEG ? 1 : 0;
    scaler_input_ = input;
    scaler_.reset(sws_alloc_context());
    const std::initializer_list<std::pair<const char*, int>> settings{
        {"srcw", frame.width},     {"srch", frame.height},       {"dstw", frame.width},
        {"dsth", frame.height},    {"src_format", frame.format}, {"dst_format", format_},
        {"src_range", full_range}, {"sws_flags", SWS_BICUBIC}};
    for (const auto& [name, value] : settings) av_opt_set_int(scaler_.get(), name, value, 0);
    if (sws_init_context(scaler_.get(), nullptr, nullptr) < 0) {
      scaler_.reset();
      return false;
    }
    if (std::int64_t range = 0;
        out.channels() > 1 && av_opt_get_int(scaler_.get(), "src_range", 0, &range) >= 0) {
      const int* matrix = sws_getCoefficients(frame.colorspace);
      sws_setColorspaceDetails(scaler_.get(), matrix, static_cast<int>(range), matrix, 1, 0, 1 << 16,
                               1 << 16);
    }
  }
  const std::array<std::uint8_t*, 4> planes{out.data};
  const std::array<int, 4> strides{static_cast<int>(out.step)};
  return sws_scale(scaler_.get(), frame.data, frame.linesize, 0, frame.height, planes.data(),
                   strides.data()) > 0;
}

bool FrameConverter::convert(const AVFrame& frame, Orientation orientation, const cv::Mat& out) {
  const bool goes_straight = !orientation.transpose && out.step % (16 * out.elemSize()) == 0;
  if (!goes_straight && padded_.empty()) padded_ = padded_image({frame.width, frame.height}, out.type());
  const cv::Mat& stored = goes_straight ? out : padded_;
  if (!scale(frame, stored)) return false;
  orientation.turn(stored, out);
  return true;
}

std::optional<DeepFormat> deep_format_of(const AVFrame& frame) {
  const AVPixFmtDescriptor& layout = layout_of(frame);
  const int bits =
      (layout.flags & AV_PIX_FMT_FLAG_BAYER) != 0 ? av_get_bits_per_pixel(&layout) : layout.comp[0].depth;
  if (bits <= 8) return std::nullopt;
  if (has_plain_planes(layout))
    return bits == 32 ? DeepFormat::of(CV_32F) : DeepFormat{CV_16U, std::exp2(bits) - 1};
  return DeepFormat{CV_16U, UINT16_MAX,
                    layout.nb_components >= 3 && (layout.flags & AV_PIX_FMT_FLAG_RGB) == 0};
}

cv::Mat DeepConverter::convert(const AVFrame& frame, Orientation orientation) {
  const AVPixFmtDescriptor& layout = layout_of(frame);
  const int channels = layout.nb_components >= 3 ? 3 : 1;
  const std::optional<DeepFormat> format = deep_format_of(frame);
  const int type = format ? format->type : CV_16U;
  cv::Mat pixels = padded_image(orientation.apply({frame.width, frame.height}), CV_MAKETYPE(type, channels));
  if (!format || !has_plain_planes(layout))
    return (channels == 1 ? to_grey_ : to_colour_).convert(frame, orientation, pixels) ? pixels : cv::Mat();

  // The layout lists red first.
  std::vector<cv::Mat> planes;
  for (int channel = channels - 1; channel >= 0; --channel) {
    const int plane = layout.comp[channel].plane;
    cv::Mat& copy = planes.emplace_back(frame.height, frame.width, type);
    av_image_copy_plane(copy.data, static_cast<int>(copy.step), frame.data[plane], frame.linesize[plane],
                        static_cast<int>(copy.step), frame.height);
  }
  cv::Mat stored = planes.front();
  if (channels > 1) cv::merge(planes, stored);
  orientation.turn(stored, pixels);
  return pixels;
}

}  // namespace marey::io
