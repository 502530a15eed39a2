#include "jobs/inputs.hpp"

#include "io/camera.hpp"
#include "io/frame_source.hpp"
#include "io/image_files.hpp"
#include "io/tensor_source.hpp"

namespace marey::jobs {

Inputs::Inputs(RunOptions& options, JobListener& listener, OutputFiles& files, io::FrameCache* cache)
    : options_(options),
      listener_(listener),
      files_(files),
      cache_(cache),
      deep_scale_(std::make_shared<io::DeepScale>(messages_said_once(), options.given_value_range())) {}

io::Sources Inputs::open_stream(const std::string& input) {
  if (io::is_camera(input)) options_.live = true;
  io::SourceOptions options = source_options();
  options.allows_pipe = true;
  has_stream = true;
  return open_sources({input}, options);
}

io::Sources Inputs::open_series(const std::vector<std::string>& images) {
  const io::SourceOptions options = source_options();
  for (const std::string& image : images) files_.protect(image);
  io::Sources sources;
  sources.push_back(io::open_images(images.front(), {images.begin(), images.end()}, options));
  return scaled_and_cached(std::move(sources), options);
}

std::unique_ptr<io::FrameSource> Inputs::open_mask(const std::string& input) {
  io::SourceOptions options = source_options();
  options.scale = std::make_shared<io::DeepScale>(io::Messages(), io::ValueRange{0, 1});
  return std::move(open_sources({input}, options).front());
}

io::SourceOptions Inputs::source_options() {
  const io::FrameRange range = options_.range();
  return {.image_fps = options_.fps,
          .decoder = options_.allowed(options_.decoder),
          .first_frame = range.begin,
          .end_frame = reads_one_frame ? range.begin + 1 : range.end,
          .wants_stop = [this] { return stops_waiting || listener_.wants_stop(); },
          .is_live = options_.live,
          .ignores_exif = ignores_exif,
          .skips_odd_images = skips_odd_images,
          .messages = messages_said_once(),
          .scale = deep_scale_};
}

io::Sources Inputs::open_sources(const std::vector<std::string>& inputs, io::SourceOptions options) {
  // Each source has a thread of its own, so many cameras need few decoder threads each.
  options.decoder_threads = std::clamp(options_.cores() / static_cast<int>(inputs.size()), 1, 16);
  io::Sources sources;
  for (const std::string& input : inputs) {
    if (const auto tensor = options_.tensors.find(input); tensor != options_.tensors.end()) {
      sources.push_back(std::make_unique<io::TensorSource>(input, tensor->second, options_.fps));
      continue;
    }
    files_.protect(input);
    const std::vector<Path> images = io::find_images(input);
    for (const Path& image : images) files_.protect(image);
    const double begin_us = trace_clock_us();
    sources.push_back(io::open_unscaled_source(input, options));
    if (const auto observer = listener_.observer(); observer && !images.empty())
      observer->record({decoding_at_opening, Activity::host, "reader 0", 0, begin_us, trace_clock_us(), 0,
                        Span::Kind::decoding});
  }
  return scaled_and_cached(std::move(sources), options);
}

io::Sources Inputs::scaled_and_cached(io::Sources sources, const io::SourceOptions& options) const {
  io::scale_deep_sources(sources, options);
  if (cache_ == nullptr) return sources;
  for (auto& source : sources) source = cache_->through(std::move(source));
  return sources;
}

io::Messages Inputs::messages_said_once() {
  const auto once = [this](void (JobListener::*tell)(const std::string&)) {
    return [this, tell](const std::string& text) {
      const std::lock_guard lock(said_mutex_);
      if (said_.insert(text).second) (listener_.*tell)(text);
    };
  };
  return {once(&JobListener::note), once(&JobListener::warn),
          [this](const Path& video, const std::string& name) {
            const std::lock_guard lock(said_mutex_);
            decoders_[video] = name;
          }};
}

std::map<std::string, std::string> Inputs::decoders() {
  const std::lock_guard lock(said_mutex_);
  return decoders_;
}

}  // namespace marey::jobs
