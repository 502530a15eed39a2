// Motion capture of a whole clip: it reads the footage, starts and runs the tracker's graph, and hands out
// the poses of each frame. There is one kind for silhouettes alone, and one that has keypoints.
#pragma once

#include <any>

#include "engine/body/initialiser.hpp"
#include "engine/keypoints/estimator.hpp"
#include "io/frame_stream.hpp"
#include "io/multiview/footage.hpp"

namespace marey::capture {

struct CaptureOptions {
  body::TrackerOptions tracker;
  body::StartOptions start;  ///< What it says of a person is of the first.
  int look_ahead = 120;      ///< Frames to start from. With 1, no row depends on a later frame.
  bool finds_lags = true;
  std::map<std::int64_t, Joints> corrections{};  ///< Poses of the first person, from which tracking goes on.
  int people = 1;                                ///< The most to track; 0 is all.
  float lag_error_s = 0;                         ///< As `body::Evidence` has it.
  bool is_rewound = false;                       ///< Often, so recent keypoints are worth keeping.
};

/// What a capture needs from the job that runs it.
class CaptureListener {
 public:
  virtual ~CaptureListener() = default;

  /// May throw, to stop.
  virtual void between_frames() = 0;

  virtual void warn(const std::string& /*text*/) {}

  /// Called once, before any row. The footage's lags are final by then.
  virtual void found(const body::Subject& subject, std::int64_t frame) = 0;

  /// For each person after that one.
  virtual void found_another(int /*number*/, const BodyState& /*shape*/, std::int64_t /*frame*/) {}

  /// `values` are those of the first person. The pipeline must live until the capture ends, or until the next
  /// call.
  virtual Pipeline& compile(const Graph& graph, const body::TrackerValues& values,
                            std::vector<ValueId> outputs) = 0;

  /// For the networks. If it is empty, the capture keeps their pipelines to itself.
  keypoints::CompileNamed compile_network;
};

struct PersonPose {
  body::PoseRow row;
  std::vector<DrawnPart> parts{};         ///< Of all views; none without a pose.
  std::optional<BodyState> last_tried{};  ///< Where the tracker looked, also if it lost the person there.
  std::vector<std::pair<int, keypoints::Pose2D>> keypoints{};  ///< With their views.
};

class Capture {
 public:
  /// A frame's row may depend on so many later frames.
  static constexpr int max_doubtful_frames = body::thresholds.max_doubtful_frames;

  /// All that tracking carries into a frame.
  using Progress = std::any;

  struct Frame {
    std::vector<PersonPose> people;                      ///< By their numbers. The first is always there.
    std::optional<io::FrameStream::Finished> tracked{};  ///< If the tracker ran on this frame.
    std::optional<Progress> before{};                    ///< If `rewind` can come back to this frame.

    static Frame empty(std::int64_t frame, double time_s) { return {{{{frame, time_s}}}}; }
    [[nodiscard]] const body::PoseRow& row() const { return people.front().row; }
  };

  virtual ~Capture() = default;

  /// The next frame, or nothing after the last. If the input fails, the rows so far come before the error.
  /// Throws ViewsDisagree if the views show something but no person is ever found.
  virtual std::optional<Frame> next(bool runs_ahead) = 0;

  /// Goes on from `progress`, or without one from the beginning. The first search is not repeated.
  virtual void rewind(const std::optional<Progress>& progress) = 0;

  /// Changes the tracker; call `rewind` next.
  virtual void retune(const Engine& engine, const body::TrackerOptions& tracker,
                      std::map<std::int64_t, Joints> corrections) = 0;

  [[nodiscard]] virtual bool has_frames() const = 0;
  [[nodiscard]] virtual const std::optional<body::Subject>& subject() const = 0;
  [[nodiscard]] virtual const io::FrameSource* ended_early() const = 0;
};

}  // namespace marey::capture
