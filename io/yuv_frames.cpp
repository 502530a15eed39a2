#include "io/yuv_frames.hpp"

extern "C" {
#include <libavutil/imgutils.h>
}

#include <opencv2/core.hpp>

#include "engine/opencv_views.hpp"
#include "host_tasks/overlay.hpp"

namespace marey::io {
namespace {

cv::Mat luma_of(const AVFrame& frame) {
  return {frame.height, frame.width, CV_8U, frame.data[0], static_cast<std::size_t>(frame.linesize[0])};
}

cv::Mat chroma_plane(const AVFrame& frame, int plane, int type) {
  return {frame.height / 2, frame.width / 2, type, frame.data[plane],
          static_cast<std::size_t>(frame.linesize[plane])};
}

std::vector<std::uint8_t> packed_bytes(const AVFrame& frame) {
  if (const auto coding = yuv_coding_of(frame)) {
    const YuvShape shape{{frame.width, frame.height}, *coding};
    std::vector<std::uint8_t> bytes(YuvImage::bytes(shape));
    YuvReader().read_yuv(frame, {}, {bytes.data(), shape});
    return bytes;
  }
  const auto format = static_cast<AVPixelFormat>(frame.format);
  std::vector<std::uint8_t> bytes(
      std::max(av_image_get_buffer_size(format, frame.width, frame.height, 1), 0));
  av_image_copy_to_buffer(bytes.data(), static_cast<int>(bytes.size()), frame.data, frame.linesize, format,
                          frame.width, frame.height, 1);
  return bytes;
}

}  // namespace

std::optional<YuvCoding> yuv_coding_of(const AVFrame& frame) {
  const bool is_jpeg = frame.format == AV_PIX_FMT_YUVJ420P;
  if (frame.format != AV_PIX_FMT_YUV420P && frame.format != AV_PIX_FMT_NV12 && !is_jpeg) return std::nullopt;
  if (frame.width % 2 != 0 || frame.height % 2 != 0 || frame.linesize[0] < 0) return std::nullopt;
  const bool is_full_range = is_jpeg || frame.color_range == AVCOL_RANGE_JPEG;
  switch (frame.colorspace) {
    case AVCOL_SPC_UNSPECIFIED:
    case AVCOL_SPC_BT470BG:
    case AVCOL_SPC_SMPTE170M:
      return YuvCoding{YuvCoding::Standard::bt601, is_full_range};
    case AVCOL_SPC_BT709:
      return YuvCoding{YuvCoding::Standard::bt709, is_full_range};
    case AVCOL_SPC_BT2020_NCL:
      return YuvCoding{YuvCoding::Standard::bt2020, is_full_range};
    default:
      return std::nullopt;
  }
}

void YuvReader::read_grey(const AVFrame& frame, Orientation orientation, GreyImage::View grey) {
  cv::Mat luma = luma_of(frame);
  if (!yuv_coding_of(frame).value().is_full_range) {
    upright_.resize(luma.total());
    const cv::Mat stretched =
        orientation.transpose ? cv::Mat(luma.size(), CV_8U, upright_.data()) : as_mat(grey);
    ON_BEST_ISA(host::stretch_luma, as_view(luma), as_view(stretched));
    luma = stretched;
  }
  orientation.turn(luma, as_mat(grey));
}

ffmpeg::Owned<AVFrame> YuvReader::split_chroma(const AVFrame& frame) {
  ffmpeg::Owned<AVFrame> planar = planar_.make(AV_PIX_FMT_YUV420P, frame.width, frame.height);
  if (!planar) throw std::bad_alloc();
  av_frame_copy_props(planar.get(), &frame);
  planar->data[0] = frame.data[0];
  planar->linesize[0] = frame.linesize[0];
  std::array planes{chroma_plane(*planar, 1, CV_8U), chroma_plane(*planar, 2, CV_8U)};
  cv::split(chroma_plane(frame, 1, CV_8UC2), planes.data());
  return planar;
}

void YuvReader::read_yuv(const AVFrame& frame, Orientation orientation, YuvImage::View yuv) {
  orientation.turn(luma_of(frame), as_mat(yuv.luma()));
  const cv::Mat out = as_mat(yuv.chroma()).reshape(2);
  if (frame.format == AV_PIX_FMT_NV12) return orientation.turn(chroma_plane(frame, 1, CV_8UC2), out);
  cv::Mat merged = orientation.transpose ? chroma_ : out;
  cv::merge(std::vector{chroma_plane(frame, 1, CV_8U), chroma_plane(frame, 2, CV_8U)}, merged);
  if (orientation.transpose) chroma_ = merged;
  orientation.turn(merged, out);
}

bool have_same_pixels(const AVFrame& a, const AVFrame& b) {
  return a.width == b.width && yuv_coding_of(a) == yuv_coding_of(b) && packed_bytes(a) == packed_bytes(b);
}

}  // namespace marey::io
