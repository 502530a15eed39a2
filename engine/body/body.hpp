#pragma once

#include <map>

#include "cl_kernels/records/body.h"
#include "engine/body/joints.hpp"

namespace marey::body {

/// One length of a body's shape. Its mean and standard deviation among people are shares of the stature.
struct Measure {
  std::string name;  ///< As shape files spell it.
  float mean;
  float deviation;
};

/// Some of a body's measures in metres, by their index in `Body::measures`.
using KnownMeasures = std::map<int, float>;
inline constexpr int stature_measure = 0;

/// A body's description: the model that kernels read, and what only the host needs.
struct Body {
  BodyKind kind;
  BodyModel model;
  std::vector<Measure> measures;

  /// Where the reported joints lie. A radius moves the point along its joint's z axis.
  std::array<Ball, joint_names.size()> landmarks;

  /// The left heel and toe, and the right ones.
  std::array<Ball, foot_names.size()> foot_landmarks;

  /// A person standing at ease at the origin with z up and facing along x, with average proportions for the
  /// measures that are not `known`.
  [[nodiscard]] BodyState standing(float stature_m, const KnownMeasures& known = {}) const;

  /// The same person as `standing` has them.
  [[nodiscard]] BodyState straightened(const BodyState& state) const;

  /// How far the body's surface reaches along a direction.
  [[nodiscard]] float reach(const BodyState& state, Vec3 direction) const;

  /// From sole to crown, standing straight. The stature among the measures only scales the proportions.
  [[nodiscard]] float height(const BodyState& state) const;

  [[nodiscard]] Joints joints(const BodyState& state) const;

  [[nodiscard]] Feet feet(const BodyState& state) const;

  /// The joints and then the feet, as files list them.
  [[nodiscard]] ExportedPoints exported_points(const BodyState& state) const;

  /// Gives each leg the other's angles and velocities.
  [[nodiscard]] BodyState with_legs_exchanged(BodyState state) const;
};

Body make_body(BodyKind kind);

/// Where the root joint lies, which is the pelvis.
inline Vec3 root_position_of(const BodyState& state) {
  return {state.values[root_position], state.values[root_position + 1], state.values[root_position + 2]};
}

inline void set_root_position(BodyState& state, Vec3 position) {
  for (int axis = 0; axis < 3; ++axis) state.values[root_position + axis] = position[axis];
}

/// Positions the pelvis, with the spine along the unit vector `up`, facing as nearly as possible `ahead`.
void place_root(BodyState& state, Vec3 pelvis, Vec3 up, Vec3 ahead);

/// Turns a direction from the pelvis's frame into the world.
Vec3 root_direction(const BodyState& state, Vec3 direction);

}  // namespace marey::body
