#include "bench/resident.hpp"

#include <fmt/core.h>

#include <opencv2/imgproc.hpp>

#include "engine/io/opencv_views.hpp"

namespace marey::bench {

ResidentClip::ResidentClip(const Bench& bench, Size size, bool in_colour, int count) {
  const Engine host({.devices = {"none"}});
  Sources sources;
  sources.push_back(open_source(bench.data / "video/fullhd/drive_1080p.264"));
  FrameFeed feed(host, sources, {0, count}, 1);
  for (const Frames& frames : decode_all(feed)) {
    cv::resize(in_colour ? as_mat(frames.first_in_colour().view()) : as_mat(frames.first().view()),
               frames_.emplace_back(), {size.width, size.height});
  }
}

Timing ResidentClip::time(const Engine& engine, Pipeline& pipeline, double seconds) const {
  const auto submit = [&](std::int64_t step) {
    const auto number = engine.allocate<Record<int>>();
    number.view() = static_cast<int>(back_and_forth(step, frames_.size()));
    return pipeline.submit(number);
  };
  return time_pipeline(pipeline, submit, seconds);
}

std::string opencv_name() { return fmt::format("OpenCV " CV_VERSION ", {} threads", cv::getNumThreads()); }

}  // namespace marey::bench
