#pragma once

#include "io/frame_source.hpp"

struct AVInputFormat;

namespace marey::io {

/// True for any character device, such as /dev/video0 or a link to it. Only opening it shows what it is.
bool is_camera(const Path& path);

/// Values for FFmpeg's options. FFmpeg chooses an empty one itself, and always keeps the camera's frame size.
struct CameraMode {
  std::string format;
  std::string frame_rate;
};

/// The camera's current mode. Left to itself, FFmpeg would choose the first raw format, in which a webcam
/// gives only a few large frames a second. The rate is included because setting a format resets it.
CameraMode camera_mode(const Path& camera, const Messages& messages);

/// FFmpeg's reader of Video4Linux devices.
const AVInputFormat& camera_format(const Path& camera);

}  // namespace marey::io
