#include "bench/resident.hpp"

#include <opencv2/imgproc.hpp>

#include "engine/opencv_views.hpp"

namespace marey::bench {

ResidentClip::ResidentClip(const Bench& bench, Size size, bool in_colour, int count) {
  const Engine host({.devices = {"none"}});
  io::Sources sources;
  sources.push_back(io::open_source(drive_file(bench)));
  io::FrameFeed feed(host, sources, {0, count}, 1);
  for (const io::Frames& frames : decode_all(feed)) {
    cv::resize(in_colour ? as_mat(frames.first_in_colour().view()) : as_mat(frames.first().view()),
               frames_.emplace_back(), {size.width, size.height});
  }
}

}  // namespace marey::bench
