#pragma once

#include "cl_kernels/records/body.h"
#include "engine/body/joints.hpp"

namespace marey {

enum class BodyKind {
  capsules,  ///< 20 tapered capsules, 33 degrees of freedom.
  cones,     ///< The P-APF paper's 10 truncated cones, 31 degrees of freedom.
};

/// One length of a body's shape as people have it: its mean and its standard deviation, over the stature.
struct Measure {
  float mean;
  float deviation;
};

/// A body's description: the model that kernels read, and what only the host needs.
struct Body {
  BodyKind kind;
  BodyModel model;
  std::vector<Measure> measures;

  /// Where the reported joints lie. A radius moves the point along its joint's z axis.
  std::array<Ball, joint_names.size()> landmarks;

  /// A person of average build, standing at ease at the origin with z up and facing along x.
  [[nodiscard]] BodyState standing(float stature_m) const;

  [[nodiscard]] Joints joints(const BodyState& state) const;
};

Body make_body(BodyKind kind);

}  // namespace marey
