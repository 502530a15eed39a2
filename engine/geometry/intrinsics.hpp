// A lens in double precision, for fitting it and for inverting it exactly. The formulas are OpenCV's, as in
// `math::pixel_of`, except that a fisheye may look past 90 degrees from its axis.
#pragma once

#include <opencv2/core/affine.hpp>

#include "marey/camera.hpp"

namespace marey {

struct Intrinsics {
  Size size{};
  double fx = 1, fy = 1, cx = 0, cy = 0, skew = 0;
  cv::Vec<double, 8> distortion{};  ///< As `Camera` has them.
  bool fisheye = false;

  static Intrinsics of(const Camera& camera);

  /// Without distortion, and with the principal point in the middle.
  static Intrinsics ideal(Size size, double focal_px, bool fisheye = false);

  [[nodiscard]] Camera camera(const cv::Affine3d& from_world = {}) const;

  /// `point` is in the camera's frame.
  [[nodiscard]] cv::Vec2d project(const cv::Vec3d& point) const;

  /// A unit vector. For a pixel that the lens does not reach, it is the furthest out that it does.
  [[nodiscard]] cv::Vec3d ray(const cv::Vec2d& pixel) const;

  /// How far from the principal point a ray at this angle to the axis lands, in focal lengths.
  [[nodiscard]] double radius_at(double angle) const;

  /// The same for the image's furthest corner.
  [[nodiscard]] double corner_radius() const;

  /// Up to which the model describes rays.
  [[nodiscard]] double max_angle() const { return fisheye ? CV_PI : 0.495 * CV_PI; }

  /// Whether rays further out land further in again, anywhere short of `reach` times the way to the image's
  /// corners.
  [[nodiscard]] bool folds_within_image(double reach = 1) const;

  [[nodiscard]] double diagonal() const { return std::hypot(size.width, size.height); }
};

}  // namespace marey
