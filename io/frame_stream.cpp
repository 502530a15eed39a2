#include "io/frame_stream.hpp"

namespace marey::io {

FrameStream::FrameStream(FrameFeed& feed, int depth, Submit submit, std::function<void()> between_frames)
    : feed_(feed), depth_(depth), submit_(std::move(submit)), between_frames_(std::move(between_frames)) {}

std::optional<FrameStream::Finished> FrameStream::next() {
  while (!has_ended_ && std::ssize(in_flight_) < depth_) {
    std::optional<Frames> frames;
    try {
      between_frames_();
      frames = feed_.next();
    } catch (const Error&) {
      broke_off_ = std::current_exception();
    }
    has_ended_ = !frames;
    if (frames) in_flight_.emplace_back(*frames, submit_(*frames));
  }
  if (in_flight_.empty()) {
    if (broke_off_) std::rethrow_exception(broke_off_);
    return std::nullopt;
  }
  Finished oldest = std::move(in_flight_.front());
  in_flight_.pop_front();
  oldest.second.wait();
  return oldest;
}

void FrameStream::resubmit() {
  for (auto& [frames, pending] : in_flight_) pending = submit_(frames);
}

}  // namespace marey::io
