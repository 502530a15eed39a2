// Reading ahead in the footage, to find the subject and the cameras' lags before any frame is processed.
#pragma once

#include "engine/body/initialiser.hpp"
#include "engine/multiview/stored_frames.hpp"
#include "io/multiview/footage.hpp"

namespace marey::capture {

/// Consecutive frames that show something.
struct FrameWindow {
  std::vector<multiview::StoredFrame> skipped;  ///< The empty frames before them, without silhouettes.
  std::vector<multiview::StoredFrame> frames;
  std::int64_t end = 0;  ///< The frame after them.
  bool is_last = false;  ///< The footage ends there.
  const io::FrameSource* ended_early = nullptr;
  std::exception_ptr broke_off{};  ///< The error, if the input failed there.
};

class LookAhead {
 public:
  /// `between_frames` may throw, to stop.
  LookAhead(const Engine& engine, const io::Footage& footage, std::function<void()> between_frames);

  /// It has the cameras of a window's silhouettes, in the rig's own unit, and unpacks those.
  [[nodiscard]] const multiview::FramePacker& packer() const { return packer_; }

  /// From the first frame in which two views show something, for as long as they do.
  FrameWindow read(io::FrameRange range, int max_frames);

 private:
  multiview::StoredFrame store(const io::Frames& frames);

  const Engine& engine_;
  const io::Footage& footage_;
  std::function<void()> between_frames_;
  multiview::FramePacker packer_;
  Value<GreySet> silhouettes_;
  std::optional<Pipeline> extraction_;  ///< If the footage has colour views and backgrounds.
};

/// Reads a first window, and throws ViewsDisagree if two views are swapped. With `finds_lags`, it removes
/// from the footage any lags that the silhouettes show.
FrameWindow read_checked_window(LookAhead& look_ahead, io::Footage& footage, io::FrameRange range,
                                int max_frames, bool finds_lags);

/// A first start. If the tracked body shows a remaining lag, this removes it from the footage, reads
/// `window` again, and starts anew.
std::optional<body::InitialTrack> start_synchronised(body::Initialiser& initialiser, LookAhead& look_ahead,
                                                     io::Footage& footage, FrameWindow& window,
                                                     io::FrameRange range, int max_frames);

/// Names each camera that lags behind most others, or leads them; empty if none does.
std::string describe_lags(const io::Footage& footage);

}  // namespace marey::capture
