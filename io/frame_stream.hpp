#pragma once

#include <deque>
#include <functional>

#include "io/frame_feed.hpp"

namespace marey::io {

/// The one loop over frames in flight: it keeps a pipeline full, and hands out the finished frames in order.
class FrameStream {
 public:
  using Submit = std::function<Pending(Frames&)>;
  using Finished = std::pair<Frames, Pending>;

  /// `between_frames` may throw, to stop. Without a `reader`, the caller pushes and pops.
  FrameStream(FrameReader* reader, int depth, Submit submit, std::function<void()> between_frames)
      : reader_(reader),
        depth_(depth),
        submit_(std::move(submit)),
        between_frames_(std::move(between_frames)) {}

  /// Nothing after the last. When reading, submitting or `between_frames` throws, the frames in flight
  /// come first, and then the exception.
  std::optional<Finished> next();

  void push(Frames frames);

  /// Whether to `pop` before the next `push`: a result is ready, or no more frames can be in flight.
  [[nodiscard]] bool is_due() const;

  /// Waits for the oldest frame in flight; nothing if there is none.
  std::optional<Finished> pop();

  [[nodiscard]] bool empty() const { return in_flight_.empty(); }

  /// How many frames `next` starts; those in flight stay.
  void set_depth(int depth) { depth_ = depth; }

  /// Submits the frames in flight anew, after the pipeline or its state was changed.
  void resubmit();

 private:
  FrameReader* reader_;
  int depth_;
  Submit submit_;
  std::function<void()> between_frames_;
  std::deque<Finished> in_flight_;
  bool has_ended_ = false;
  std::exception_ptr broke_off_;
};

}  // namespace marey::io
