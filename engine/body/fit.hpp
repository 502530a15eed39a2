// How far a tracked pose can be trusted.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "cl_kernels/records/body.h"
#include "engine/body/thresholds.hpp"

namespace marey::body {

struct Fit {
  Fit() = default;
  explicit Fit(std::span<const FitCounts> bands);

  /// Intersection over union of body and silhouettes: the mean over the views that see the body. Of three or
  /// more views the worst is left out, since it may show someone else too.
  float overlap = 0;

  /// The span cost over all views, which a search minimises.
  float mismatch = 1;

  /// For the arms and the legs: 1 if two views show the forearm or shank on foreground that no other part
  /// covers.
  std::array<float, judged_limbs> limbs{};

  /// For each view, the share of the body on its foreground; NaN if it does not see the body.
  std::vector<float> support;

  [[nodiscard]] bool is_lost() const { return overlap < thresholds.lost_overlap; }
};

}  // namespace marey::body
