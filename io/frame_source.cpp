#include "io/frame_source.hpp"

#include "io/deep_scale.hpp"
#include "io/image_files.hpp"

namespace marey::io {

std::vector<double> even_times_s(std::int64_t frames, double frame_rate) {
  std::vector<double> times;
  while (std::ssize(times) < frames) times.push_back(static_cast<double>(times.size()) / frame_rate);
  return times;
}

std::unique_ptr<FrameSource> open_source(const Path& input, const SourceOptions& options) {
  Sources sources;
  sources.push_back(open_unscaled_source(input, options));
  scale_deep_sources(sources, options);
  return std::move(sources.front());
}

std::unique_ptr<FrameSource> open_unscaled_source(const Path& input, const SourceOptions& options) {
  const std::vector<Path> images = find_images(input);
  if (images.empty()) return open_video(input, options);
  return open_images(input, images, options);
}

}  // namespace marey::io
