#include "engine/io/frame_source.hpp"

#include "engine/io/image_files.hpp"
#include "engine/io/video_reader.hpp"

namespace marey {

std::unique_ptr<FrameSource> open_source(const Path& input, const SourceOptions& options) {
  std::vector<Path> images = find_images(input);
  if (images.empty()) return open_video(input, options);
  return open_images(input, std::move(images), options.image_fps);
}

}  // namespace marey
