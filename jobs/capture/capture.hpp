// Motion capture of a whole clip. It drives a person's state machine: it reads the footage, runs the
// initialiser or the tracker's graph as that asks, and hands out a row for each frame.
#pragma once

#include "engine/body/person.hpp"
#include "engine/multiview/view_check.hpp"
#include "io/frame_stream.hpp"
#include "jobs/capture/look_ahead.hpp"

namespace marey::capture {

struct CaptureOptions {
  body::TrackerOptions tracker;
  body::StartOptions start;
  int look_ahead = 120;  ///< Frames to start from. With 1, no row depends on a later frame.
  bool finds_lags = true;
  std::map<std::int64_t, Joints> corrections{};  ///< Poses for some frames, from which tracking goes on.
};

/// What a capture needs from the job that runs it.
class CaptureListener {
 public:
  virtual ~CaptureListener() = default;

  /// May throw, to stop.
  virtual void between_frames() = 0;

  /// Called once, before any row. The footage's lags are final by then.
  virtual void found(const body::Subject& subject, std::int64_t frame) = 0;

  /// The pipeline must live until the capture ends, or until the next call.
  virtual Pipeline& compile(const Graph& graph, const body::TrackerValues& values,
                            std::vector<ValueId> outputs) = 0;
};

class Capture {
 public:
  /// A frame's row may depend on so many later frames.
  static constexpr int max_doubtful_frames = body::thresholds.max_doubtful_frames;

  /// All that tracking carries into a frame.
  using Progress = body::Person;

  struct Frame {
    body::PoseRow row;
    std::vector<DrawnPart> parts{};                      ///< Of all views; none without a pose.
    std::optional<io::FrameStream::Finished> tracked{};  ///< If the tracker ran on this frame.
    std::optional<Progress> before{};                    ///< If `rewind` can come back to this frame.
  };

  Capture(Engine engine, io::Footage& footage, io::FrameRange range, const body::Body& body,
          CaptureOptions options, CaptureListener& listener);

  /// The next frame, or nothing after the last. If the input fails, the rows so far come before the error.
  /// Throws ViewsDisagree if the silhouettes hold something but no person is ever found.
  std::optional<Frame> next(bool runs_ahead = true);

  /// Goes on from `progress`, or without one from the beginning. The first search is not repeated.
  void rewind(const std::optional<Progress>& progress);

  /// Changes the tracker; call `rewind` next. Searches stay on the first engine.
  void retune(const Engine& engine, const body::TrackerOptions& tracker,
              std::map<std::int64_t, Joints> corrections);

  [[nodiscard]] bool has_frames() const { return has_frames_; }
  [[nodiscard]] const std::optional<body::Subject>& subject() const { return initialiser_.subject(); }
  [[nodiscard]] const io::FrameSource* ended_early() const { return ended_early_; }
  [[nodiscard]] bool uses_edges() const { return options_.tracker.uses_greys(); }

 private:
  void search();
  void pass_over(const FrameWindow& window);
  [[nodiscard]] multiview::ViewsDisagree disagreement() const;

  void compile();
  void open_stream();
  void close_stream();
  void track();
  void correct(Frame& frame, const Joints& joints);
  void release(std::vector<Frame>& frames);

  Engine search_engine_;
  Engine engine_;
  io::Footage& footage_;
  io::FrameRange range_;
  const body::Body& body_;
  CaptureOptions options_;
  CaptureListener& listener_;
  LookAhead look_ahead_;
  body::Initialiser initialiser_;
  body::Person person_;

  body::TrackerValues values_;
  Pipeline* pipeline_ = nullptr;
  std::unique_ptr<io::FrameFeed> feed_;
  std::optional<io::FrameStream> stream_;  ///< Closed during searches, which read the footage themselves.

  std::vector<Frame> empty_;  ///< Without a pose. They wait for the first search to settle the lags.
  std::vector<Frame> held_;   ///< Doubtful, so a search may replace them.
  std::deque<Frame> ready_;
  std::optional<std::pair<std::deque<Frame>, Progress>> beginning_;  ///< Just after the first search.

  std::optional<std::int64_t> unexplained_frames_;  ///< Counted once a first search has failed.
  bool has_frames_ = false;
  bool has_ended_ = false;
  std::exception_ptr error_;
  const io::FrameSource* ended_early_ = nullptr;
};

}  // namespace marey::capture
