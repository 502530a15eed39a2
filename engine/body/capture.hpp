// A whole clip, from footage to a row for each frame: look ahead, start, track, and start again on loss.
#pragma once

#include "engine/body/start.hpp"
#include "engine/studio/survey.hpp"
#include "io/frame_stream.hpp"

namespace marey {

struct CaptureOptions {
  TrackerOptions tracker;
  StartOptions start;
  int look_ahead = 120;  ///< Frames to start from. With 1, no row depends on a later frame.
  bool finds_lags = true;
  std::map<std::int64_t, Joints> corrections{};  ///< These frames get these poses, and are tracked on from.
};

/// How a capture reaches the job that runs it.
class CaptureListener {
 public:
  virtual ~CaptureListener() = default;

  /// May throw, to stop.
  virtual void between_frames() = 0;

  /// Once, before any row. The footage's lags are settled by then.
  virtual void found(const Subject& subject, std::int64_t frame) = 0;

  /// The pipeline must outlive the capture, or the next call of this.
  virtual Pipeline& compile(const Graph& graph, const TrackerValues& values,
                            std::vector<ValueId> outputs) = 0;
};

class Capture {
 public:
  /// So many doubtful frames in a row call for a new start, which replaces their rows.
  static constexpr int max_doubtful_frames = 5;

  /// All that tracking carries into a frame.
  struct Progress {
    std::int64_t frame = 0;
    BodyState state{};
    std::shared_ptr<const Start> guide{};
    std::int64_t first_frame = 0;  ///< Since the tracker was last set.
    float usual_overlap = 0;
    int lost_frames = 0;
    int patience = 0;
  };

  struct Frame {
    PoseRow row;
    std::vector<DrawnPart> parts{};                      ///< Of all views; none without a pose.
    std::optional<io::FrameStream::Finished> tracked{};  ///< Unless the tracker did not run on it.
    std::optional<Progress> before{};                    ///< Unless rows were in doubt then.
  };

  Capture(Engine engine, Footage& footage, io::FrameRange range, const Body& body, CaptureOptions options,
          CaptureListener& listener);

  /// In order, and nothing after the last. If the input breaks off, the rows so far come first. Throws
  /// ViewsDisagree if no start succeeds on silhouettes that hold something.
  std::optional<Frame> next(bool runs_ahead = true);

  /// Goes on from there; or with nothing, from the beginning, without looking for the first start again.
  void rewind(const std::optional<Progress>& progress);

  /// Tracks in another way once it is rewound. Starts stay with the first engine.
  void retune(const Engine& engine, const TrackerOptions& tracker,
              std::map<std::int64_t, Joints> corrections);

  [[nodiscard]] bool has_frames() const { return has_frames_; }
  [[nodiscard]] const std::optional<Subject>& subject() const { return starter_.subject(); }
  [[nodiscard]] const io::FrameSource* ended_early() const { return ended_early_; }
  [[nodiscard]] bool uses_edges() const { return options_.tracker.likelihood == Likelihood::paper; }

 private:
  void start_anew();
  Stretch look_ahead();
  void pass_over(const Stretch& stretch);
  [[nodiscard]] ViewsDisagree disagreement() const;
  [[nodiscard]] bool improves_on_held(const std::optional<Start>& start) const;
  void resume();

  void compile();
  void track_from(std::int64_t frame, const BodyState& state);
  void open_stream();
  void stop_tracking();
  void follow();
  void set_state(const BodyState& state);
  void correct(Frame& frame, const Joints& joints);
  void lose(Frame frame);
  [[nodiscard]] bool is_assisted() const;
  [[nodiscard]] bool is_led_astray(std::int64_t frame, const Pending& result) const;
  bool is_doubtful(float overlap);

  void release_held();
  void release_empty();

  Engine start_engine_;
  Engine engine_;
  Footage& footage_;
  io::FrameRange range_;  ///< What is left for the next start.
  const Body& body_;
  CaptureOptions options_;
  CaptureListener& listener_;
  LookAhead scout_;
  Starter starter_;

  TrackerValues values_;
  Pipeline* pipeline_ = nullptr;
  std::unique_ptr<io::FrameFeed> feed_;
  std::optional<io::FrameStream> stream_;  ///< While tracking.
  Progress progress_;

  std::vector<Frame> empty_;  ///< With nobody in them, until there is a subject to say so of.
  std::vector<Frame> held_;   ///< Doubtful, so that a new start may replace them.
  std::deque<Frame> released_;
  std::optional<std::pair<std::deque<Frame>, Progress>> opening_;  ///< As the first start left things.

  int failed_starts_ = 0;
  std::int64_t crowded_frames_ = 0;
  bool has_frames_ = false;
  bool has_ended_ = false;
  std::exception_ptr broke_off_;
  const io::FrameSource* ended_early_ = nullptr;
};

}  // namespace marey
