#pragma once

#include <opencv2/core/affine.hpp>

#include "engine/geometry/least_squares.hpp"
#include "engine/geometry/rodrigues.hpp"

namespace marey::calibration {

/// A rigid motion as six numbers that a fit can change.
struct Pose {
  cv::Vec3d rotation, translation;

  Pose() = default;
  explicit Pose(const cv::Affine3d& motion)
      : rotation(rotation_vector(motion.rotation()).data()), translation(motion.translation()) {}

  [[nodiscard]] cv::Affine3d motion() const { return {rotation, translation}; }
  LeastSquares::Unknowns unknowns() { return unknowns_of(rotation, translation); }

  /// For a camera from the world: where it stands.
  [[nodiscard]] cv::Vec3d position() const { return -(motion().rotation().t() * translation); }
};

/// A frame whose z is the unit vector `z`, and whose x is as near `x` as can be. Its rows are those axes.
inline cv::Matx33d frame_along(const cv::Vec3d& z, const cv::Vec3d& x) {
  const cv::Vec3d y = cv::normalize(z.cross(x)), level = y.cross(z);
  return {level[0], level[1], level[2], y[0], y[1], y[2], z[0], z[1], z[2]};
}

/// Unlike `Affine3d::inv`, this relies on the motion being rigid, which is far quicker.
inline cv::Affine3d inverse_of(const cv::Affine3d& motion) {
  return {motion.rotation().t(), -(motion.rotation().t() * motion.translation())};
}

}  // namespace marey::calibration
