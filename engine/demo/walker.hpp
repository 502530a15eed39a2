// A walking figure made of ellipsoids. It shares no shape and no kinematics with the tracker's bodies,
// so tracking it is a fair test.
#pragma once

#include "engine/body/joints.hpp"
#include "engine/images.hpp"

namespace marey::demo {

struct Ellipsoid {
  Vec3 centre;
  std::array<Vec3, 3> half_axes;  ///< At right angles to each other.
  Bgr colour;
};

struct Figure {
  Joints joints;
  std::vector<Ellipsoid> flesh;
};

/// A person 1.75 m tall, walking in a circle around the origin. z is up, and the floor is at 0.
Figure walker_at(double time_s);

}  // namespace marey::demo
