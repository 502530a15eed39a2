#include "io/camera.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <linux/videodev2.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <map>

#include "io/ffmpeg.hpp"

namespace marey::io {

bool is_camera(const Path& path) {
  std::error_code ignored;
  return std::filesystem::is_character_file(path, ignored);
}

CameraMode camera_mode(const Path& camera, const Messages& messages) {
  static const std::map<std::uint32_t, const char*> format_names{
      {V4L2_PIX_FMT_MJPEG, "mjpeg"},        {V4L2_PIX_FMT_JPEG, "mjpeg"},
      {V4L2_PIX_FMT_H264, "h264"},          {V4L2_PIX_FMT_YUYV, "yuyv422"},
      {V4L2_PIX_FMT_UYVY, "uyvy422"},       {V4L2_PIX_FMT_YUV422P, "yuv422p"},
      {V4L2_PIX_FMT_YUV420, "yuv420p"},     {V4L2_PIX_FMT_YVU420, "yuv420p"},
      {V4L2_PIX_FMT_NV12, "nv12"},          {V4L2_PIX_FMT_GREY, "gray"},
      {V4L2_PIX_FMT_Y16, "gray16le"},       {V4L2_PIX_FMT_Z16, "gray16le"},
      {V4L2_PIX_FMT_RGB24, "rgb24"},        {V4L2_PIX_FMT_BGR24, "bgr24"},
      {V4L2_PIX_FMT_RGB565, "rgb565le"},    {V4L2_PIX_FMT_XBGR32, "bgr0"},
      {V4L2_PIX_FMT_BGR32, "bgr0"},         {V4L2_PIX_FMT_ABGR32, "bgra"},
      {V4L2_PIX_FMT_XRGB32, "0rgb"},        {V4L2_PIX_FMT_ARGB32, "argb"},
      {V4L2_PIX_FMT_SBGGR8, "bayer_bggr8"}, {V4L2_PIX_FMT_SGBRG8, "bayer_gbrg8"},
      {V4L2_PIX_FMT_SGRBG8, "bayer_grbg8"}, {V4L2_PIX_FMT_SRGGB8, "bayer_rggb8"}};
  v4l2_format format{.type = V4L2_BUF_TYPE_VIDEO_CAPTURE};
  v4l2_streamparm stream{.type = V4L2_BUF_TYPE_VIDEO_CAPTURE};
  const int descriptor = open(camera.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC);
  const bool has_format = ioctl(descriptor, VIDIOC_G_FMT, &format) == 0;
  const bool has_rate = ioctl(descriptor, VIDIOC_G_PARM, &stream) == 0;
  close(descriptor);
  if (!has_format) return {};  // FFmpeg reports the error when it opens the device.

  CameraMode mode;
  if (const v4l2_fract period = stream.parm.capture.timeperframe;
      has_rate && period.numerator > 0 && period.denominator > 0)
    mode.frame_rate = fmt::format("{}/{}", period.denominator, period.numerator);
  if (const auto name = format_names.find(format.fmt.pix.pixelformat); name != format_names.end()) {
    mode.format = name->second;
  } else {
    std::array<char, AV_FOURCC_MAX_STRING_SIZE> letters{};
    messages.warn(fmt::format("{}: FFmpeg cannot read its pixel format '{}', and sets it to another",
                              camera.string(),
                              av_fourcc_make_string(letters.data(), format.fmt.pix.pixelformat)));
  }
  return mode;
}

const AVInputFormat& camera_format(const Path& camera) {
  // Loaded only now, since it brings in OpenGL, X11 and sound libraries, which would slow every start.
  constexpr auto library_name = "libavdevice.so." AV_STRINGIFY(LIBAVFORMAT_VERSION_MAJOR);
  static const AVInputFormat* const format = [] {
    if (void* library = dlopen(library_name, RTLD_LAZY))
      reinterpret_cast<void (*)()>(dlsym(library, "avdevice_register_all"))();
    return av_find_input_format("v4l2");
  }();
  if (format == nullptr)
    throw file_error(camera, std::string("reading a camera takes FFmpeg's ") + library_name);
  return *format;
}

}  // namespace marey::io
