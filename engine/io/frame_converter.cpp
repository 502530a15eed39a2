#include "engine/io/frame_converter.hpp"

extern "C" {
#include <libavutil/opt.h>
}

#include <opencv2/core.hpp>

#include "engine/io/opencv_views.hpp"
#include "marey/data.hpp"

namespace marey {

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

template <class Pixel>
bool FrameConverter<Pixel>::scale(const AVFrame& frame, ImageView<Pixel> out) {
  if (const std::array<int, 3> input{frame.format, frame.color_range, frame.colorspace};
      !scaler_ || input != scaler_input_) {
    // The ranges must be set before the scaler starts, or it may choose a plain copy.
    const int full_range = frame.color_range == AVCOL_RANGE_JPEG ? 1 : 0;
    scaler_input_ = input;
    scaler_.reset(sws_alloc_context());
    const std::initializer_list<std::pair<const char*, int>> settings{
        {"srcw", frame.width},
        {"srch", frame.height},
        {"dstw", frame.width},
        {"dsth", frame.height},
        {"src_format", frame.format},
        {"dst_format", sizeof(Pixel) == 1 ? AV_PIX_FMT_GRAY8 : AV_PIX_FMT_BGR24},
        {"src_range", full_range},
        {"sws_flags", SWS_BICUBIC}};
    for (const auto& [name, value] : settings) av_opt_set_int(scaler_.get(), name, value, 0);
    if (sws_init_context(scaler_.get(), nullptr, nullptr) < 0) {
      scaler_.reset();
      return false;
    }
    if (std::int64_t range = 0;
        sizeof(Pixel) > 1 && av_opt_get_int(scaler_.get(), "src_range", 0, &range) >= 0) {
      const int* matrix = sws_getCoefficients(frame.colorspace);
      sws_setColorspaceDetails(scaler_.get(), matrix, static_cast<int>(range), matrix, 1, 0, 1 << 16,
                               1 << 16);
    }
  }
  const std::array<std::uint8_t*, 4> planes{reinterpret_cast<std::uint8_t*>(out.data)};
  const std::array<int, 4> strides{static_cast<int>(out.stride * sizeof(Pixel))};
  return sws_scale(scaler_.get(), frame.data, frame.linesize, 0, frame.height, planes.data(),
                   strides.data()) > 0;
}

template <class Pixel>
bool FrameConverter<Pixel>::convert(const AVFrame& frame, Orientation orientation, ImageView<Pixel> out) {
  // FFmpeg's vector code needs rows that are a multiple of 16 pixels long to write all of each.
  const Size size{frame.width, frame.height};
  if (!orientation.transpose && out.stride % 16 == 0) {
    if (!scale(frame, out)) return false;
  } else {
    const std::ptrdiff_t stride = std::ptrdiff_t{pieces(size.width, 16)} * 16;
    stored_.resize(stride * size.height + block_slack);
    const ImageView<Pixel> stored{stored_.data(), size, stride};
    if (!scale(frame, stored)) return false;
    orientation.transpose ? cv::transpose(as_mat(stored), as_mat(out)) : as_mat(stored).copyTo(as_mat(out));
  }
  if (orientation.flip_x) cv::flip(as_mat(out), as_mat(out), 1);
  if (orientation.flip_y) cv::flip(as_mat(out), as_mat(out), 0);
  return true;
}

template class FrameConverter<std::uint8_t>;
template class FrameConverter<Bgr>;

}  // namespace marey
