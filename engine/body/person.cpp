#include "engine/body/person.hpp"

namespace marey::body {

Person::SearchOutcome Person::on_search(std::optional<InitialTrack> track, std::int64_t end,
                                        const Body& body) {
  // If a fresh start fits no better, the footage is poor and the tracker was right.
  if (!held_overlaps_.empty() && !(track && beats_held_frames(*track))) {
    usual_overlap_ = held_overlaps_.back();
    begin_track();
    return SearchOutcome::resumed;
  }
  if (!track) {
    frame_ = end;
    return SearchOutcome::nobody;
  }
  frame_ = track->frame;
  state_ = track->state_before(frame_, body);
  initial_track_ = std::make_shared<const InitialTrack>(std::move(*track));
  begin_track();
  return SearchOutcome::started;
}

Person::Verdict Person::on_tracked(const FittedPose& pose, bool may_doubt) {
  if (pose.fit.is_lost()) return on_lost(pose.state);
  state_ = pose.state;
  ++frame_;

  const float overlap = pose.fit.overlap;
  usual_fit_.add_overlap(overlap);
  const float min_share = status_ == Status::doubtful ? thresholds.doubt_ends : thresholds.doubt_begins;
  const bool is_poor = overlap < min_share * usual_overlap_;
  const bool was_far_off =
      !held_overlaps_.empty() && std::ranges::min(held_overlaps_) < thresholds.deep_doubt * usual_overlap_;
  if (may_doubt && (is_poor || was_far_off)) {
    held_overlaps_.push_back(overlap);
    const bool has_lasted = std::ssize(held_overlaps_) >= thresholds.max_doubtful_frames;
    status_ = has_lasted || !is_poor ? Status::searching : Status::doubtful;
    return Verdict::hold;
  }
  usual_overlap_ =
      usual_overlap_ > 0 ? std::lerp(usual_overlap_, overlap, thresholds.usual_overlap_rate) : overlap;
  held_overlaps_.clear();
  status_ = Status::tracking;
  return Verdict::accept;
}

void Person::on_corrected(const BodyState& pose) {
  state_ = pose;
  ++frame_;
  initial_track_ = nullptr;  // It must not override the user's pose.
  usual_overlap_ = 0;
  held_overlaps_.clear();
  status_ = Status::tracking;
}

void Person::on_damaged() {
  held_overlaps_.clear();
  status_ = Status::searching;
}

std::optional<BodyState> Person::better_start(const FittedPose& tracked, const Body& body) const {
  const InitialTrack* track = initial_track_.get();
  if (track == nullptr || frame_ - track->frame >= std::ssize(track->poses)) return std::nullopt;
  const FittedPose& initial = track->poses[frame_ - track->frame];
  const bool has_drifted =
      initial.fit.mismatch < tracked.fit.mismatch &&
      max_joint_distance(body.joints(initial.state), body.joints(tracked.state)) > thresholds.max_drift_m;
  return has_drifted ? std::optional(track->state_before(frame_, body)) : std::nullopt;
}

void Person::begin_track() {
  track_began_ = frame_;
  lost_frames_ = 0;
  held_overlaps_.clear();
  status_ = Status::tracking;
}

/// Compares the two in the last frame that both have, and over all of those.
bool Person::beats_held_frames(const InitialTrack& track) const {
  if (track.frame != search_from()) return false;
  const std::size_t last = std::min(held_overlaps_.size(), track.poses.size()) - 1;
  const auto gain_in = [&](std::size_t i) { return track.poses[i].fit.overlap - held_overlaps_[i]; };
  float mean_gain = 0;
  for (std::size_t i = 0; i <= last; ++i) mean_gain += gain_in(i) / static_cast<float>(last + 1);
  return std::max(gain_in(last), mean_gain) > thresholds.min_search_gain;
}

Person::Verdict Person::on_lost(const BodyState& pose) {
  held_overlaps_.clear();
  const std::int64_t tracked_frames = frame_ - track_began_;
  if (tracked_frames > thresholds.min_stable_frames + backoff_frames_) backoff_frames_ = 0;

  // A search from a track's own first frame would only find that track again.
  if (tracked_frames > 0 && lost_frames_ >= backoff_frames_) {
    backoff_frames_ = std::min(2 * backoff_frames_ + 1, thresholds.max_backoff_frames);
    status_ = Status::searching;
    return Verdict::retry;
  }
  state_ = pose;
  ++frame_;
  ++lost_frames_;
  status_ = Status::lost;
  return Verdict::empty;
}

}  // namespace marey::body
