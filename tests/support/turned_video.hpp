#pragma once

#include <fmt/format.h>

namespace marey::test {

/// A shell command that copies a video and tags it as turned. FFmpeg 6 renamed the option for that, and
/// later versions ignore the old one.
inline std::string turning_command(const std::string& from, int degrees, const std::string& to) {
  return fmt::format(
      "(ffmpeg -v quiet -y -display_rotation {1} -i {0} -c copy {2} || "
      "ffmpeg -v error -y -i {0} -c copy -metadata:s:v rotate={1} {2})",
      from, degrees, to);
}

}  // namespace marey::test
