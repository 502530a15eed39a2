// Videos are made with, and compared against, the ffmpeg program.
#pragma once

#include <fmt/format.h>

#include "io/frame_feed.hpp"
#include "tests/support/pictures.hpp"

namespace marey::test {

struct Clip {
  std::vector<cv::Mat> frames;
  std::vector<std::int64_t> numbers;
  std::vector<double> times_s;
  std::string messages;  ///< Notes and warnings, a line each.
  std::string error;
};

inline Clip read_clip(const Path& path, io::FrameRange range = {}, int decoder_threads = 0) {
  Clip clip;
  const auto keep = [&](const std::string& text) { clip.messages += text + "\n"; };
  clip.error = error_of([&] {
    io::Sources sources;
    sources.push_back(io::open_source(
        path, {.image_fps = 10, .decoder_threads = decoder_threads, .messages = {keep, keep}}));
    io::FrameFeed feed(host_engine(), sources, range);
    while (const auto frames = feed.next()) {
      clip.frames.push_back(as_mat(frames->first().view()).clone());
      clip.numbers.push_back(frames->index);
      clip.times_s.push_back(frames->time_s);
    }
  });
  return clip;
}

inline void ffmpeg(const Folder& folder, const std::string& arguments) {
  const Outcome outcome = shell(folder, "ffmpeg -v error -y " + arguments);
  INFO(outcome.output);
  REQUIRE(outcome.status == 0);
}

inline Path make_video(const Folder& folder, const std::string& name, const std::string& options,
                       int frames = 12, const char* size = "160x96") {
  ffmpeg(folder, fmt::format("-f lavfi -i testsrc=size={}:rate=25:duration=8 {} -frames:v {} {}", size,
                             options, frames, name));
  return folder / name;
}

/// From each start, the next frames are those that reading the whole gives.
inline void check_seeks(const Path& path, std::initializer_list<int> starts) {
  CAPTURE(path);
  const Clip whole = read_clip(path);
  const auto source = io::open_source(path, {.image_fps = 10});
  cv::Mat frame(whole.frames[0].rows + 8, whole.frames[0].cols, CV_8U);
  frame = frame.rowRange(0, whole.frames[0].rows);
  for (const int start : starts) {
    source->seek(start);
    for (std::int64_t number = start; number < std::min<std::int64_t>(start + 3, whole.numbers.back() + 1);
         ++number) {
      CAPTURE(number);
      const double time_s = source->read(as_view(frame), {}).value_or(-1);
      const auto i = std::ranges::find(whole.numbers, number) - whole.numbers.begin();
      CHECK(source->was_lost() == (i == std::ssize(whole.numbers)));
      if (i == std::ssize(whole.numbers)) continue;
      CHECK(time_s == whole.times_s[i]);
      CHECK(cv::norm(frame, whole.frames[i], cv::NORM_INF) == 0);
    }
  }
  source->seek(whole.numbers.back() + 40);
  CHECK_FALSE(source->read(as_view(frame), {}));
}

}  // namespace marey::test
