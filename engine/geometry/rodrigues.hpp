#pragma once

#include <array>
#include <cmath>
#include <opencv2/core/quaternion.hpp>

namespace marey {

/// The Rodrigues vector of a quaternion of any length. OpenCV's own conversions lose half of their digits
/// near a half turn, which is how a level camera often stands.
inline std::array<double, 3> rotation_vector(const cv::Quatd& q) {
  const double sine = std::hypot(q.x, q.y, q.z);
  if (sine == 0) return {};
  const double scale = std::copysign(2 * std::atan2(sine, std::abs(q.w)) / sine, q.w);
  return {q.x * scale, q.y * scale, q.z * scale};
}

inline std::array<double, 3> rotation_vector(const cv::Matx33d& matrix) {
  return rotation_vector(cv::Quatd::createFromRotMat(matrix));
}

}  // namespace marey
