// Checking cameras against each other, with no model of what they see.
//
// The two planes through a pair of cameras that just touch the subject touch its silhouette in both
// views. How far the views disagree on those planes shows a wrong calibration, a wrong order, or a lag.
#pragma once

#include "engine/studio/stretch.hpp"

namespace marey {

struct Survey {
  /// By how many frames each view shows a moment later than most do, beyond the footage's present lags.
  std::vector<int> lags;

  /// For each view at those lags, the median gap to the other views' planes, over the subject's size.
  /// NaN where the subject never shows well enough.
  std::vector<float> gaps;

  /// Two views that agree with the others far better in each other's place.
  std::optional<std::pair<int, int>> swapped;

  [[nodiscard]] bool has_lag() const;
};

/// Views that are right stay well below this.
inline constexpr float max_gap = 0.03F;

Survey survey_views(const Stretch& stretch, const std::vector<Camera>& cameras);

/// Of each camera that is out of step with most; empty if none is.
std::string describe_lags(const Footage& footage);

/// The silhouettes hold something, but nothing that one subject seen through these cameras explains.
class ViewsDisagree : public Error {
 public:
  using Error::Error;
};

/// Reads a first stretch, refuses views that are swapped, and takes out any lags that it shows.
Stretch survey_footage(LookAhead& scout, Footage& footage, io::FrameRange range, int max_frames,
                       bool finds_lags);

}  // namespace marey
