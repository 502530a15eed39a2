// The points of a body that TRC and C3D files hold.
#pragma once

#include "engine/body/body.hpp"

namespace marey::biomechanics {

/// Joint centres leave the pelvis's tilt and the feet's roll open, so these follow the exported points.
inline constexpr std::array surface_marker_names{"left_asis", "right_asis", "sacrum", "left_small_toe",
                                                 "right_small_toe"};

enum MarkerIndex {
  left_heel = joint_names.size(),
  left_toe,
  right_heel,
  right_toe,
  left_asis,
  right_asis,
  sacrum,
  left_small_toe,
  right_small_toe,
};

inline constexpr auto marker_names = [] {
  std::array<const char*, body::exported_names.size() + surface_marker_names.size()> names{};
  std::ranges::copy(surface_marker_names, std::ranges::copy(body::exported_names, names.begin()).out);
  return names;
}();
using MarkerPositions = std::array<Vec3, marker_names.size()>;

/// The surface markers are not seen. They lie on the body's segments as they do on the Rajagopal model's.
MarkerPositions marker_positions(const body::Body& body, const BodyState& state);

}  // namespace marey::biomechanics
