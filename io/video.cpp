#include "marey/video.hpp"

#include "io/camera.hpp"
#include "io/frame_feed.hpp"

namespace marey {

struct Video::Parts {
  Engine engine;
  std::atomic<bool> has_ended = false;
  std::mutex mutex{};
  std::vector<std::string> warnings{};
  io::Sources sources{};
  std::optional<io::FrameFeed> feed{};
};

Video::Video(const Engine& engine, const std::filesystem::path& input) : parts_(new Parts{engine}) {
  Parts& parts = *parts_;
  io::SourceOptions options{.allows_pipe = true,
                            .wants_stop = [&parts] { return parts.has_ended.load(); },
                            .is_live = io::is_camera(input)};
  options.messages.warn = [&parts](const std::string& text) {
    const std::lock_guard lock(parts.mutex);
    parts.warnings.push_back(text);
  };
  parts.sources.push_back(io::open_source(input, options));
  parts.feed.emplace(parts.engine, parts.sources, io::FrameRange{.is_live = options.is_live});
  parts.feed->on_end = [&parts] { parts.has_ended = true; };
}

Video::Video(Video&& other) noexcept = default;
Video& Video::operator=(Video&& other) noexcept = default;
Video::~Video() = default;

Size Video::size() const { return parts_->sources.front()->size(); }
double Video::frame_rate() const { return parts_->sources.front()->frame_rate(); }

std::optional<std::pair<double, double>> Video::value_range() const {
  const auto range = parts_->sources.front()->value_range();
  return range ? std::optional(std::pair(range->black, range->white)) : std::nullopt;
}

std::vector<std::string> Video::warnings() const {
  const std::lock_guard lock(parts_->mutex);
  return parts_->warnings;
}

std::optional<Video::Frame> Video::next() {
  const auto frames = parts_->feed->next();
  return frames ? std::optional(Frame{frames->index, frames->time_s, frames->first()}) : std::nullopt;
}

}  // namespace marey
