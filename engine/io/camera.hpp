#pragma once

#include "engine/io/files.hpp"

struct AVInputFormat;

namespace marey {

/// True for any character device, such as /dev/video0 or a link to it. Opening it tells more.
bool is_camera(const Path& path);

/// FFmpeg's reader of Video4Linux devices.
const AVInputFormat& camera_format(const Path& camera);

}  // namespace marey
