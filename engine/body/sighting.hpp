// Finding a subject with nothing to go on but one frame's silhouettes.
#pragma once

#include "engine/geometry/rig.hpp"
#include "engine/io/image_set.hpp"

namespace marey {

/// A coarse visual hull, in the rig's own unit.
struct Sighting {
  std::vector<Point3> points;  ///< Empty if fewer than two views agree on anything.
  float spacing = 0;
  int views_with_foreground = 0;
  std::vector<int> disagreeing;  ///< Views whose foreground is not where the others put the subject.

  [[nodiscard]] Point3 centre() const;
  [[nodiscard]] Point3 long_axis() const;

  /// Of a person who stands along `up`.
  struct Extent {
    float floor;
    float stature;
  };
  [[nodiscard]] Extent extent_along(Point3 up) const;
};

Sighting sight_subject(const GreySet::ConstView& silhouettes, const std::vector<Camera>& cameras);

/// From how the cameras stand and, where they lie on their sides, from a subject who does not.
Point3 infer_up(const std::vector<Camera>& cameras, const Sighting& sighting);

}  // namespace marey
