#include "marey/video.hpp"

#include <opencv2/imgproc.hpp>

#include "engine/opencv_views.hpp"
#include "engine/ops/binding.hpp"
#include "io/camera.hpp"
#include "io/frame_feed.hpp"
#include "io/video_output.hpp"

namespace marey {

struct Video::Parts {
  Engine engine;
  std::atomic<bool> has_ended = false;
  std::mutex mutex{};
  std::vector<std::string> warnings{};
  io::Sources sources{};
  std::optional<io::FrameFeed> feed{};
};

Video::Video(const Engine& engine, const std::filesystem::path& input, VideoOptions options)
    : parts_(new Parts{engine}) {
  Parts& parts = *parts_;
  io::SourceOptions reading{.allows_pipe = true,
                            .wants_stop = [&parts] { return parts.has_ended.load(); },
                            .is_live = io::is_camera(input)};
  reading.decoder = engine.device() ? io::CodecChoice::automatic : io::CodecChoice::software;
  reading.messages.warn = [&parts](const std::string& text) {
    const std::lock_guard lock(parts.mutex);
    parts.warnings.push_back(text);
  };
  parts.sources.push_back(io::open_source(input, reading));
  parts.feed.emplace(parts.engine, parts.sources, io::FrameRange{.is_live = reading.is_live},
                     options.colour ? 1 : 0);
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
  if (!frames) return std::nullopt;
  Frame frame{frames->index, frames->time_s, frames->first()};
  if (frames->colour.block) frame.colour = frames->first_in_colour();
  return frame;
}

struct VideoWriter::Parts {
  /// Copies the frame first, since the conversion reads past its end.
  template <class Pixel>
  void write(ImageView<const Pixel> frame, std::optional<double> time_s) {
    require_same_size(output.path().c_str(), frame.size, size);
    if (time_s) require_range(output.path().c_str(), "a frame's time", *time_s, -1e12, 1e12);
    const ImageView<Bgr> copy{pixels.data(), size};
    if constexpr (std::is_same_v<Pixel, Bgr>) {
      ColourImage::copy(frame, copy);
    } else {
      cv::cvtColor(as_mat(frame), as_mat(copy), cv::COLOR_GRAY2BGR);
    }
    output.write(copy, time_s.value_or(next_time_s));
    next_time_s = time_s.value_or(next_time_s) + 1 / frame_rate;
  }

  io::VideoOutput output;
  Size size;
  double frame_rate;
  double next_time_s = 0;
  std::vector<Bgr> pixels = std::vector<Bgr>(size.area() + block_slack);
};

VideoWriter::VideoWriter(const std::filesystem::path& path, Size size, double frame_rate, int quality_crf) {
  require_sides(path.c_str(), size, 2);
  require_range(path.c_str(), "the frame rate", frame_rate, 0.001, 90000);
  require_range(path.c_str(), "the quality", quality_crf, 0, 51);
  // NOLINTNEXTLINE(modernize-make-unique): the output cannot be moved into it.
  parts_.reset(new Parts{{path, {size, frame_rate, 1, quality_crf}}, size, frame_rate});
}

VideoWriter::VideoWriter(VideoWriter&& other) noexcept = default;
VideoWriter& VideoWriter::operator=(VideoWriter&& other) noexcept = default;
VideoWriter::~VideoWriter() = default;

VideoWriter::Parts& VideoWriter::open_parts() {
  if (!parts_) throw UsageError("the video is closed already");
  return *parts_;
}

void VideoWriter::write(ColourImage::ConstView frame, std::optional<double> time_s) {
  open_parts().write(frame, time_s);
}
void VideoWriter::write(GreyImage::ConstView frame, std::optional<double> time_s) {
  open_parts().write(frame, time_s);
}

void VideoWriter::close() {
  io::VideoOutput& output = open_parts().output;
  const auto closing = std::move(parts_);
  output.close_and_publish();
}

}  // namespace marey
