// How far a pose can be believed, from all that is known of its frame.
#pragma once

#include "engine/body/fit.hpp"
#include "engine/body/markers.hpp"
#include "engine/body/pose_row.hpp"
#include "engine/people/track.hpp"

namespace marey::body {

struct Evidence {
  const people::Track* track = nullptr;  ///< In metres; null if the person has no keypoints in this frame.
  std::optional<Fit> fit{};              ///< To the silhouettes, if they are a cue.
  bool has_own_silhouettes = false;      ///< They do not depend on the keypoints, as the network's masks do.
  Ground ground{};
  float lag_error_s = 0;  ///< By which the user's lags leave the views out of step.
  bool has_one_camera = false;
};

/// Running means of how well a person fits, which depends on the footage and the clothes.
struct UsualFit {
  float overlap = 0;  ///< 0 before the first frame.
  float error = 0;    ///< Of the last few frames, over the stature.

  /// Takes in a frame's overlap, unless it is so low that the pose is in doubt.
  void add_overlap(float own);
};

/// From 0 to 1. Below `thresholds.poor_overlap` for the whole, a joint may well be 200 mm off.
struct Confidence {
  float whole;
  std::array<float, judged_limbs> limbs;
};

/// Of a pose that only silhouettes support: their overlap, and less where that falls short of the usual one.
float confidence_of_overlap(float overlap, float usual_overlap);

/// Also takes the frame into `usual`.
Confidence judge_pose(const Body& body, const Markers& markers, const BodyState& pose,
                      const Evidence& evidence, UsualFit& usual);

}  // namespace marey::body
