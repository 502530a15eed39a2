// Motion capture with keypoints, of one person or several. The keypoints say who is where, and a tracker for
// each person, all in one graph, fits a body to them and to the other cues.
#pragma once

#include "engine/body/keypoint_person.hpp"
#include "jobs/capture/newcomers.hpp"

namespace marey::capture {

class KeypointCapture final : public Capture {
 public:
  KeypointCapture(Engine engine, const io::Footage& footage, const KeypointSource& source,
                  people::PeopleOptions people, io::FrameRange range, const body::Body& body,
                  CaptureOptions options, CaptureListener& listener);

  std::optional<Frame> next(bool runs_ahead) override;
  void rewind(const std::optional<Progress>& progress) override;
  void retune(const Engine& engine, const body::TrackerOptions& tracker,
              std::map<std::int64_t, Joints> corrections) override;

  [[nodiscard]] bool has_frames() const override { return has_frames_; }
  [[nodiscard]] const std::optional<body::Subject>& subject() const override { return newcomers_.subject(); }
  [[nodiscard]] const io::FrameSource* ended_early() const override;

 private:
  struct State {
    SharedObservation last;                        ///< Of the frame before the next one.
    std::map<int, body::KeypointPerson> people{};  ///< By their numbers.
    std::vector<int> slots{1};                     ///< The person in each of the graph's trackers, or 0.
  };
  using Poses = std::map<int, BodyState>;  ///< By the people's numbers.

  /// What a tracker has made of a frame.
  struct Tracked {
    BodyState state;
    std::optional<body::Fit> fit;
    std::vector<DrawnPart> parts;
  };

  void find_first_person();
  void learn_newcomers();

  void compile();
  void open_stream();
  void close_stream();
  Pending submit(const io::Frames& frames);
  void set_states(const Poses& others = {});
  [[nodiscard]] std::map<int, Tracked> read_result(const Pending& result) const;

  std::optional<Frame> track();
  bool start_arrivals(std::span<const people::Track> tracks, std::int64_t frame);
  [[nodiscard]] BodyState start_of(const people::Track& track, std::int64_t frame) const;
  [[nodiscard]] BodyState with_first_pose(const BodyState& found, std::int64_t frame) const;
  void watch_others(const Observation& observation);
  bool try_rivals(const io::Frames& frames, std::span<const people::Track> tracks,
                  std::map<int, Tracked>& tracked);
  [[nodiscard]] Tracked corrected(const BodyState& pose, const Joints& joints) const;

  Engine engine_;
  io::FrameRange range_;
  const body::Body& body_;
  CaptureOptions options_;
  CaptureListener& listener_;
  KeypointScene scene_;
  Newcomers newcomers_;
  State state_;
  Observer observer_;

  std::vector<body::TrackerValues> trackers_;
  Pipeline* pipeline_ = nullptr;
  std::unique_ptr<io::FrameReader> reader_;
  std::optional<io::FrameStream> stream_;

  std::vector<std::pair<std::int64_t, double>>
      leading_;  ///< The frames before anyone appears, with their times.
  std::size_t leading_given_ = 0;
  std::optional<State> beginning_;  ///< After those.

  std::int64_t last_foremost_ = -1;  ///< The last frame in which nobody stood out more than the subject.
  bool has_named_others_ = false;

  bool has_frames_ = false;
  bool has_ended_ = false;
  const io::FrameSource* ended_early_ = nullptr;
};

}  // namespace marey::capture
