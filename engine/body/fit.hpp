// How far a tracked pose can be trusted.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "cl_kernels/records/body.h"

namespace marey {

struct Fit {
  explicit Fit(std::span<const FitCounts> bands);

  /// Intersection over union of body and silhouettes: the mean of the views that see the body, less the
  /// worst of three or more, which may show someone else too.
  float overlap = 0;

  /// What a search lowers, over all views.
  float mismatch = 1;

  /// Of the arms and the legs: 1 if two views show the limb's far half standing out on the silhouette.
  std::array<float, judged_limbs> limbs{};

  /// For each view, the share of the body on its foreground; NaN if it does not see the body.
  std::vector<float> support;

  /// Below this overlap, a body is not on the subject.
  [[nodiscard]] bool is_lost() const { return overlap < 0.5F; }
};

}  // namespace marey
