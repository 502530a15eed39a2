#pragma once

#include "engine/body/doubts.hpp"
#include "engine/body/gap_filler.hpp"
#include "engine/body/smoothing.hpp"
#include "jobs/builtin/body_inputs.hpp"
#include "jobs/definition.hpp"

namespace marey::jobs {

/// Defines `body` on these files, for that job and for `demo`.
void define_body(Definition& job, const BodyFiles& files, BodySettings& settings);

/// Gives a capture's rows as a job's frames. It outlasts changes of settings that leave the first start as it
/// is.
class BodyDriver final : public Driver, capture::CaptureListener {
 public:
  explicit BodyDriver(BodyInputs inputs);

  /// Comes before each `start`.
  void serve(Definition& job, const BodyFiles& files, BodySettings& settings);

  FrameInfo start() override;
  bool seek(const SeekPosition& position) override;
  std::optional<Frame> next(bool runs_ahead) override;
  [[nodiscard]] const io::FrameSource* ended_early() const override { return capture_->ended_early(); }

  [[nodiscard]] const io::Footage& footage() const { return inputs_.footage; }
  [[nodiscard]] const body::Subject& subject() const { return *capture_->subject(); }
  [[nodiscard]] bool has_keypoints() const { return inputs_.keypoints.has_value(); }
  [[nodiscard]] body::CueChoice cues() const { return inputs_.cues; }
  const std::shared_ptr<const body::Body> body;

  /// The tracker's graph, once there is one, and what the viewer's layers want of it.
  body::TrackerValues values;
  std::function<std::vector<ValueId>()> wanted_values;

 private:
  void between_frames() override { job_->run.stop_if_asked(); }
  void warn(const std::string& text) override { job_->run.listener.warn(text); }
  void found(const body::Subject& subject, std::int64_t frame) override;
  void found_another(int number, const BodyState& shape, std::int64_t frame) override;
  Pipeline& compile(const Graph& graph, const body::TrackerValues& tracker,
                    std::vector<ValueId> outputs) override;

  std::optional<capture::Capture::Frame> next_of_capture(bool runs_ahead);
  void hold(const capture::Capture::Frame& captured);
  [[nodiscard]] bool is_oldest_smoothed() const;
  void finish();

  BodyInputs inputs_;
  Definition* job_ = nullptr;
  BodyFiles files_;
  BodySettings* settings_ = nullptr;
  std::shared_ptr<const Room> room_;
  std::unique_ptr<capture::Capture> capture_;
  std::deque<Frame> held_;  ///< The smoothers look ahead, so frames wait for their smoothed rows.

  /// For each person who has appeared, by their numbers.
  struct PersonRows {
    std::optional<body::GapFiller> filler;  ///< It feeds the smoother.
    std::optional<body::PoseSmoother> smoother;
    std::deque<body::PoseRow> smoothed;  ///< For the held frames that have this person.
    body::Doubts doubts;
  };
  std::deque<PersonRows> people_;
  std::set<std::int64_t> unused_corrections_;
  bool has_ended_ = false;
  std::exception_ptr broke_off_;
};

/// The silhouettes, the hull, and what the tracker works on, for the viewer.
void add_tracker_layers(Definition& job, BodyDriver& driver, bool uses_edges);

}  // namespace marey::jobs
