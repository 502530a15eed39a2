// Motion capture from silhouettes alone. It drives a person's state machine, and runs the initialiser or the
// tracker's graph as that asks.
#pragma once

#include "engine/body/person.hpp"
#include "engine/multiview/view_check.hpp"
#include "jobs/capture/capture.hpp"
#include "jobs/capture/look_ahead.hpp"

namespace marey::capture {

class SilhouetteCapture final : public Capture {
 public:
  SilhouetteCapture(Engine engine, io::Footage& footage, io::FrameRange range, const body::Body& body,
                    CaptureOptions options, CaptureListener& listener);

  std::optional<Frame> next(bool runs_ahead) override;
  void rewind(const std::optional<Progress>& progress) override;

  /// Searches stay on the first engine.
  void retune(const Engine& engine, const body::TrackerOptions& tracker,
              std::map<std::int64_t, Joints> corrections) override;

  [[nodiscard]] bool has_frames() const override { return has_frames_; }
  [[nodiscard]] const std::optional<body::Subject>& subject() const override {
    return initialiser_.subject();
  }
  [[nodiscard]] const io::FrameSource* ended_early() const override { return ended_early_; }

 private:
  [[nodiscard]] bool uses_edges() const { return options_.tracker.uses_greys(); }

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
  std::optional<std::pair<std::deque<Frame>, body::Person>> beginning_;  ///< Just after the first search.

  std::optional<std::int64_t> unexplained_frames_;  ///< Counted once a first search has failed.
  bool has_frames_ = false;
  bool has_ended_ = false;
  std::exception_ptr error_;
  const io::FrameSource* ended_early_ = nullptr;
};

}  // namespace marey::capture
