// The state machine of a person who is tracked with keypoints. A start from keypoints is cheap, so where the
// body has strayed from them, one is simply tried on the same frame. It runs no graph and reads no frame.
//
//   from        on                                              to
//   absent      the keypoints locate the person                 tracking, from a start
//   tracking    a joint strays from keypoints that agree        tracking, from a start if that costs less
//   tracking    neither keypoints nor silhouettes hold the body absent
#pragma once

#include "engine/body/confidence.hpp"
#include "engine/body/keypoint_start.hpp"

namespace marey::body {

class KeypointPerson {
 public:
  explicit KeypointPerson(std::shared_ptr<const PersonModel> model)
      : model_(std::move(model)), state_(model_->shape) {}

  [[nodiscard]] const PersonModel& model() const { return *model_; }
  [[nodiscard]] bool is_tracking() const { return is_tracking_; }

  /// That the tracker carries into the next frame.
  [[nodiscard]] const BodyState& state() const { return state_; }

  /// The next frame is tracked from this state.
  void start(const BodyState& state);

  /// Whether to track this frame from a start as well. Call it once for each frame, before `finish_frame`.
  bool wants_rival(const Body& body, const BodyState& tracked, const people::Track* track);

  /// Takes a frame's pose. Nothing if the person is absent from it.
  std::optional<Confidence> finish_frame(const Body& body, const BodyState& pose, const Evidence& evidence);

 private:
  std::shared_ptr<const PersonModel> model_;
  BodyState state_;
  bool is_tracking_ = false;
  UsualFit usual_;
  int stray_frames_ = 0;  ///< In a row.
};

}  // namespace marey::body
