// A whole clip, from footage to a row for each frame: look ahead, start, track, and start again on loss.
#pragma once

#include "engine/body/start.hpp"
#include "engine/studio/survey.hpp"

namespace marey {

struct CaptureOptions {
  TrackerOptions tracker;
  StartOptions start;
  int look_ahead = 120;  ///< Frames to start from. With 1, no row depends on a later frame.
  bool finds_lags = true;
};

/// How a capture reaches the job that runs it.
class CaptureListener {
 public:
  virtual ~CaptureListener() = default;

  /// May throw, to stop.
  virtual void between_frames() = 0;

  /// Once, before any row. The footage's lags are settled by then.
  virtual void found(const Subject& subject, std::int64_t frame) = 0;

  /// The pipeline must outlive the capture.
  virtual Pipeline& compile(const Graph& graph, const std::vector<ValueId>& outputs) = 0;

  /// In order. `parts` are those of all views, and there are none without a pose.
  virtual void row(const PoseRow& row, std::span<const DrawnPart> parts) = 0;
};

struct CaptureEnd {
  bool has_frames;
  bool found_subject;
  const FrameSource* ended_early;
};

/// Throws ViewsDisagree if no start succeeds on silhouettes that hold something.
CaptureEnd capture(const Engine& engine, Footage& footage, FrameRange range, const Body& body,
                   const CaptureOptions& options, CaptureListener& listener);

}  // namespace marey
