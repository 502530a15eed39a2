// Checking cameras against each other, with no model of what they see.
//
// This is the epipolar tangency constraint: the two planes through a pair of cameras that touch the subject
// touch its silhouette in both views. A gap between the views' planes shows a wrong calibration, a wrong
// order, or a lag.
#pragma once

#include "engine/multiview/stored_frames.hpp"

namespace marey::multiview {

struct ViewCheck {
  /// By how many frames each view shows a moment later than most do.
  std::vector<int> lags;

  /// For each view at those lags, the median gap to the other views' planes, over the subject's size.
  /// NaN where the subject never shows well enough.
  std::vector<float> gaps;

  /// Two views that agree with the others far better in each other's place.
  std::optional<std::pair<int, int>> swapped;

  [[nodiscard]] bool has_lag() const;
};

/// Correct views have gaps well below this.
inline constexpr float max_view_error = 0.03F;

ViewCheck check_views(std::span<const StoredFrame> frames, const std::vector<Camera>& cameras);

/// The silhouettes hold something, but nothing that one subject seen through these cameras explains.
class ViewsDisagree : public Error {
 public:
  using Error::Error;
};

}  // namespace marey::multiview
