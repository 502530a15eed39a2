#include "engine/io/camera.hpp"

#include <dlfcn.h>

#include "engine/io/ffmpeg.hpp"

namespace marey {

bool is_camera(const Path& path) {
  std::error_code ignored;
  return std::filesystem::is_character_file(path, ignored);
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

}  // namespace marey
