#include "io/frame_stream.hpp"

namespace marey::io {

std::optional<FrameStream::Finished> FrameStream::next() {
  // A result never waits for a later frame of a camera or a pipe.
  while (!has_ended_ && std::ssize(in_flight_) < depth_ && (empty() || reader_->is_ready())) {
    try {
      between_frames_();
      std::optional<Frames> frames = reader_->next();
      has_ended_ = !frames;
      if (frames) push(std::move(*frames));
    } catch (const Error&) {
      broke_off_ = std::current_exception();
      has_ended_ = true;
    }
  }
  if (empty() && broke_off_) std::rethrow_exception(broke_off_);
  return pop();
}

void FrameStream::push(Frames frames) {
  Pending result = submit_(frames);
  in_flight_.emplace_back(std::move(frames), std::move(result));
}

bool FrameStream::is_due() const {
  return !empty() && (std::ssize(in_flight_) >= depth_ || in_flight_.front().second.ready());
}

std::optional<FrameStream::Finished> FrameStream::pop() {
  if (empty()) return std::nullopt;
  Finished oldest = std::move(in_flight_.front());
  in_flight_.pop_front();
  oldest.second.wait();
  return oldest;
}

void FrameStream::resubmit() {
  for (auto& [frames, pending] : in_flight_) pending = submit_(frames);
}

}  // namespace marey::io
