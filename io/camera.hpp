#pragma once

#include "io/frame_source.hpp"

struct AVInputFormat;

namespace marey::io {

/// True for any character device, such as /dev/video0 or a link to it. Opening it tells more.
bool is_camera(const Path& path);

/// In FFmpeg's words. It chooses by itself what is left empty, but for the size, which it keeps.
struct CameraMode {
  std::string format;
  std::string frame_rate;
};

/// The mode that a camera is set to. FFmpeg would choose the first raw format, in which a webcam gives only a
/// few large frames a second, and choosing a format resets the rate.
CameraMode camera_mode(const Path& camera, const Messages& messages);

/// FFmpeg's reader of Video4Linux devices.
const AVInputFormat& camera_format(const Path& camera);

}  // namespace marey::io
