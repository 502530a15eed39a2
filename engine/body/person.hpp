// The state machine of one tracked person. It is told what searches and tracked frames found, and decides
// what happens next. It runs no graph and reads no frame, and a copy of it is a point to rewind to.
//
//   from        on                                          to
//   searching   a track is found                            tracking
//   searching   no track beats the doubtful frames          tracking, after those frames
//   (others)    a frame fits as usual, or is corrected      tracking
//   (others)    a frame fits worse than usual               doubtful; searching if that lasts
//   (others)    the body is off the person                  searching; lost while searches back off
//   (others)    a frame is damaged                          searching
#pragma once

#include <memory>

#include "engine/body/confidence.hpp"
#include "engine/body/initial_track.hpp"

namespace marey::body {

class Person {
 public:
  enum class Status { searching, tracking, doubtful, lost };

  enum class SearchOutcome {
    nobody,   ///< The search goes on after the frames that it looked at.
    started,  ///< Tracking starts on the new track, and replaces any held frames.
    resumed,  ///< The held frames stand, and tracking goes on after them.
  };

  /// What becomes of a tracked frame. All but `hold` also confirm the frames that were held before it.
  enum class Verdict {
    accept,
    hold,   ///< It has a pose, but a search may yet replace that.
    empty,  ///< It has no pose.
    retry,  ///< The search that follows begins with it.
  };

  explicit Person(std::int64_t first_frame = 0) : frame_(first_frame) {}

  [[nodiscard]] Status status() const { return status_; }

  /// The next frame to track, and the state that the tracker carries into it.
  [[nodiscard]] std::int64_t frame() const { return frame_; }
  [[nodiscard]] const BodyState& state() const { return state_; }

  /// The first frame whose result is still open.
  [[nodiscard]] std::int64_t search_from() const { return frame_ - std::ssize(held_overlaps_); }

  /// While searching: the result for the frames from `search_from()` up to `end`.
  SearchOutcome on_search(std::optional<InitialTrack> track, std::int64_t end, const Body& body);

  /// Otherwise, one of these for `frame()`. Without `may_doubt`, a pose is either accepted or lost.
  Verdict on_tracked(const FittedPose& pose, bool may_doubt = true);
  void on_corrected(const BodyState& pose);
  void on_damaged();

  /// Of a pose with this overlap, against how well the person has fitted so far.
  [[nodiscard]] float confidence_of(float overlap) const {
    return confidence_of_overlap(overlap, usual_fit_.overlap);
  }

  /// If the initial track has a different and better pose for `frame()`: the state to track it again from.
  [[nodiscard]] std::optional<BodyState> better_start(const FittedPose& tracked, const Body& body) const;

 private:
  void begin_track();
  [[nodiscard]] bool beats_held_frames(const InitialTrack& track) const;
  Verdict on_lost(const BodyState& pose);

  Status status_ = Status::searching;
  std::int64_t frame_;
  BodyState state_{};

  std::shared_ptr<const InitialTrack> initial_track_;
  std::int64_t track_began_ = 0;      ///< The frame after the last search.
  float usual_overlap_ = 0;           ///< 0 until a frame has been accepted.
  UsualFit usual_fit_;                ///< Unlike that, it does not settle for a poor stretch.
  std::vector<float> held_overlaps_;  ///< Of the doubtful frames just before `frame_`.
  int lost_frames_ = 0;               ///< Since the last search.
  int backoff_frames_ = 0;            ///< Lost frames to let pass before the next search.
};

}  // namespace marey::body
