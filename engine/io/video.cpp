#include "marey/video.hpp"

#include "engine/io/camera.hpp"
#include "engine/io/frame_feed.hpp"

namespace marey {

struct Video::Parts {
  Engine engine;
  std::atomic<bool> has_ended = false;
  Sources sources{};
  std::optional<FrameFeed> feed{};
};

Video::Video(const Engine& engine, const std::filesystem::path& input) : parts_(new Parts{engine}) {
  Parts& parts = *parts_;
  parts.sources.push_back(
      open_source(input, {.allows_pipe = true, .wants_stop = [&parts] { return parts.has_ended.load(); }}));
  parts.feed.emplace(parts.engine, parts.sources, FrameRange{.is_live = is_camera(input)});
  parts.feed->on_end = [&parts] { parts.has_ended = true; };
}

Video::Video(Video&& other) noexcept = default;
Video& Video::operator=(Video&& other) noexcept = default;
Video::~Video() = default;

Size Video::size() const { return parts_->sources.front()->size(); }
double Video::frame_rate() const { return parts_->sources.front()->frame_rate(); }

std::optional<Video::Frame> Video::next() {
  const auto frames = parts_->feed->next();
  return frames ? std::optional(Frame{frames->index, frames->time_s, frames->first()}) : std::nullopt;
}

}  // namespace marey
