// A tracked pose as the coordinates of OpenSim's Rajagopal model. That model's knee and ankle turn about
// oblique axes, and it has no collarbones, so the angles come from inverse kinematics on the exported
// markers, as they would in OpenSim.
#pragma once

#include "engine/biomechanics/marker_set.hpp"
#include "engine/geometry/rotations.hpp"

namespace marey::biomechanics {

/// Those that the tracker determines. The side's follow for the right, and then for the left.
enum Coordinate {
  pelvis_tilt,
  pelvis_list,
  pelvis_rotation,
  pelvis_tx,
  pelvis_ty,
  pelvis_tz,
  lumbar_extension,
  lumbar_bending,
  lumbar_rotation,
  trunk_coordinates,
};
enum SideCoordinate {
  hip_flexion,
  hip_adduction,
  hip_rotation,
  knee_angle,
  ankle_angle,
  arm_flex,
  arm_add,
  arm_rot,
  elbow_flex,
  side_coordinates,
};

constexpr int coordinate_of(SideCoordinate coordinate, bool is_left) {
  return int{trunk_coordinates} + (is_left ? int{side_coordinates} : 0) + int{coordinate};
}

/// In radians and metres.
using Coordinates = std::array<double, coordinate_of(side_coordinates, true)>;

class InverseKinematics {
 public:
  /// `y_up_from_rig` is as for a TRC file.
  InverseKinematics(const body::Body& body, const Rigid& y_up_from_rig)
      : body_(body), y_up_from_rig_(y_up_from_rig) {}

  /// Poses come in order, so that the pelvis's angles can run on past a half turn.
  Coordinates operator()(const BodyState& state);

 private:
  [[nodiscard]] Coordinates first_guess(const BodyState& state) const;

  body::Body body_;
  Rigid y_up_from_rig_;
  Coordinates previous_{};
};

}  // namespace marey::biomechanics
