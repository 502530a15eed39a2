#pragma once

#include "io/frame_feed.hpp"

namespace marey::io {

/// Keeps a pipeline full, and hands out the finished frames in order.
class FrameStream {
 public:
  using Submit = std::function<Pending(const Frames&)>;
  using Finished = std::pair<Frames, Pending>;

  /// `between_frames` may throw, to stop.
  FrameStream(FrameFeed& feed, int depth, Submit submit, std::function<void()> between_frames);

  /// Nothing after the last. When the input breaks off or `between_frames` throws, the frames in flight
  /// come first, and then the exception.
  std::optional<Finished> next();

  /// How many frames `next` starts; those in flight stay.
  void set_depth(int depth) { depth_ = depth; }

  /// Submits the frames in flight anew, after the pipeline's state was changed.
  void resubmit();

 private:
  FrameFeed& feed_;
  int depth_;
  Submit submit_;
  std::function<void()> between_frames_;
  std::deque<Finished> in_flight_;
  bool has_ended_ = false;
  std::exception_ptr broke_off_;
};

}  // namespace marey::io
