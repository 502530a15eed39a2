#include "engine/geometry/intrinsics.hpp"

#include "engine/geometry/rodrigues.hpp"

namespace marey {
namespace {

double radial_scale(const cv::Vec<double, 8>& k, double r2) {
  return (1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]))) / (1 + r2 * (k[5] + r2 * (k[6] + r2 * k[7])));
}

cv::Vec2d tangential_shift(const cv::Vec<double, 8>& k, const cv::Vec2d& at) {
  const double x = at[0], y = at[1], r2 = at.dot(at);
  return {2 * k[2] * x * y + k[3] * (r2 + 2 * x * x), 2 * k[3] * x * y + k[2] * (r2 + 2 * y * y)};
}

/// The first angle at which `radius_at` reaches a radius, or else stops growing.
double angle_at(const Intrinsics& lens, double radius) {
  constexpr double step = 0.05;
  double low = 0, high = step;
  for (double reached = 0; high < lens.max_angle(); high += step) {
    const double further = lens.radius_at(high);
    if (further >= radius) break;
    if (further <= reached) return low;
    reached = further;
    low = high;
  }
  high = std::min(high, lens.max_angle());
  for (int halving = 0; halving < 14; ++halving) {
    const double middle = (low + high) / 2;
    (lens.radius_at(middle) < radius ? low : high) = middle;
  }
  const double from = lens.radius_at(low), to = lens.radius_at(high);
  return to > from ? std::lerp(low, high, std::clamp((radius - from) / (to - from), 0.0, 1.0)) : low;
}

}  // namespace

Intrinsics Intrinsics::of(const Camera& camera) {
  Intrinsics lens{{camera.width, camera.height}, camera.fx, camera.fy, camera.cx, camera.cy, camera.skew};
  std::ranges::copy(camera.distortion, lens.distortion.val);
  lens.fisheye = camera.fisheye != 0;
  return lens;
}

Intrinsics Intrinsics::ideal(Size size, double focal_px, bool fisheye) {
  return {size, focal_px, focal_px, (size.width - 1) / 2.0, (size.height - 1) / 2.0, 0, {}, fisheye};
}

Camera Intrinsics::camera(const cv::Affine3d& from_world) const {
  const cv::Vec3d shift = from_world.translation();
  return make_camera(size,
                     {fx, fy, cx, cy, skew, {distortion.val, distortion.val + (fisheye ? 4 : 8)}, fisheye},
                     rotation_vector(from_world.rotation()), {shift[0], shift[1], shift[2]});
}

cv::Vec2d Intrinsics::project(const cv::Vec3d& point) const {
  cv::Vec2d at(point[0], point[1]);
  if (fisheye) {
    const double aside = std::max(std::sqrt(at.dot(at)), 1e-12);
    at *= radius_at(std::atan2(aside, point[2])) / aside;
  } else {
    at /= std::max(point[2], 1e-6);
    at = at * radial_scale(distortion, at.dot(at)) + tangential_shift(distortion, at);
  }
  return {fx * at[0] + skew * at[1] + cx, fy * at[1] + cy};
}

cv::Vec3d Intrinsics::ray(const cv::Vec2d& pixel) const {
  const double y = (pixel[1] - cy) / fy;
  const cv::Vec2d distorted((pixel[0] - cx - skew * y) / fx, y);
  const bool is_radial = fisheye || (distortion[2] == 0 && distortion[3] == 0);
  cv::Vec2d shift;
  for (int round = 0;; ++round) {
    const double radius = cv::norm(distorted - shift), angle = angle_at(*this, radius);
    const cv::Vec2d outward = (distorted - shift) / std::max(radius, 1e-12);
    if (is_radial || round == 4)
      return {outward[0] * std::sin(angle), outward[1] * std::sin(angle), std::cos(angle)};
    shift = tangential_shift(distortion, outward * std::tan(angle));
  }
}

double Intrinsics::radius_at(double angle) const {
  const cv::Vec<double, 8>& k = distortion;
  const double a2 = angle * angle;
  if (fisheye) return angle * (1 + a2 * (k[0] + a2 * (k[1] + a2 * (k[2] + a2 * k[3]))));
  const double r = std::tan(angle);
  return r * radial_scale(k, r * r);
}

double Intrinsics::corner_radius() const {
  return std::hypot(std::max(cx, size.width - 1 - cx) / fx, std::max(cy, size.height - 1 - cy) / fy);
}

bool Intrinsics::folds_within_image(double reach) const {
  const double end = reach * corner_radius();
  constexpr int steps = 4000;
  double reached = 0;
  for (int step = 1; step <= steps && reached < end; ++step) {
    const double radius = radius_at(max_angle() * step / steps);
    if (!(radius > reached)) return true;
    reached = radius;
  }
  return !fisheye && reached < end;
}

}  // namespace marey
