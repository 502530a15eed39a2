#include "engine/body/keypoint_person.hpp"

#include <bit>

namespace marey::body {

void KeypointPerson::start(const BodyState& state) {
  state_ = state;
  is_tracking_ = true;
}

bool KeypointPerson::wants_rival(const Body& body, const BodyState& tracked, const people::Track* track) {
  float farthest = 0;
  const MarkerPoints points = marker_points(body, model_->markers, tracked);
  for (int i = 0; i < keypoints::limb_keypoints && track != nullptr; ++i) {
    // Most of the views must agree on the point.
    const int views = track->pose[i].views;
    if (views >= 2 && 2 * views > std::ssize(track->sightings))
      farthest = std::max(farthest, length(points[i] - track->pose[i].at));
  }
  stray_frames_ =
      farthest > thresholds.stray_distance * tracked.values[stature_value] ? stray_frames_ + 1 : 0;

  // If a start does not help, the keypoints are wrong, so it is tried ever less often.
  return stray_frames_ > 0 &&
         (std::has_single_bit(static_cast<unsigned>(stray_frames_)) || stray_frames_ % 16 == 0);
}

std::optional<Confidence> KeypointPerson::finish_frame(const Body& body, const BodyState& pose,
                                                       const Evidence& evidence) {
  state_ = pose;
  const bool is_seen = evidence.track != nullptr && !evidence.track->sightings.empty();
  const bool is_outlined =
      evidence.has_own_silhouettes && evidence.fit && evidence.fit->overlap >= thresholds.poor_overlap;
  is_tracking_ = is_seen || is_outlined;
  if (!is_tracking_) return std::nullopt;
  return judge_pose(body, model_->markers, pose, evidence, usual_);
}

}  // namespace marey::body
