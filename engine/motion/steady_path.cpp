#include "engine/motion/steady_path.hpp"

#include <algorithm>
#include <complex>
#include <numbers>
#include <opencv2/core/matx.hpp>

#include "cl_kernels/math/homography.h"

namespace marey::motion {
namespace {

using Point = std::complex<double>;

/// A motion about the image's centre: x and y in pixels, the logarithm of the zoom, and the turn in radians.
using Pose = cv::Vec4d;

Point centre_of(Size frame) { return {(frame.width - 1) / 2.0, (frame.height - 1) / 2.0}; }

/// The shift, zoom and turn that come nearest to a homography. Steadying its shear too would make parallax
/// wobble.
Pose nearest_similarity(const Homography& map, Size frame) {
  const Point centre = centre_of(frame);
  Point shift, factor;
  double spread = 1e-9;
  for (const double x : {-0.6, 0.6}) {
    for (const double y : {-0.6, 0.6}) {
      const Point from(x * centre.real(), y * centre.imag());
      const math::SamplePoint to = math::warp_point(map, static_cast<float>((centre + from).real()),
                                                    static_cast<float>((centre + from).imag()));
      const Point step = Point(to.x, to.y) - centre - from;
      shift += step / 4.0;
      factor += step * std::conj(from);
      spread += std::norm(from);
    }
  }
  const Point logarithm = std::log(1.0 + factor / spread);
  return {shift.real(), shift.imag(), logarithm.real(), logarithm.imag()};
}

/// The shake is the path less its smooth course. This minimises the sum of `weights` times its squares, and
/// of `stiffness` times those of the course's second differences (Whittaker's smoother). `steps` are the
/// path's first differences. The matrix has five diagonals, and is solved by its LDL' factors.
std::vector<Pose> shake_of(std::span<const Pose> steps, std::span<const double> weights, double stiffness) {
  const int count = static_cast<int>(steps.size());
  std::vector<cv::Vec3d> rows(count + 2);  // The diagonal, and the two entries right of it.
  std::vector<Pose> shake(count + 2);
  for (int i = 0; i < count; ++i) rows[i][0] = weights[i];
  for (int i = 0; i + 2 < count; ++i) {
    constexpr std::array taps{1.0, -2.0, 1.0};
    for (int j = 0; j < 3; ++j) {
      shake[i + j] += stiffness * taps[j] * (steps[i + 2] - steps[i + 1]);
      for (int k = j; k < 3; ++k) rows[i + j][k - j] += stiffness * taps[j] * taps[k];
    }
  }
  for (int i = 0; i < count; ++i) {
    for (int j = 1; j < 3; ++j) {
      const double factor = rows[i][j] / rows[i][0];
      for (int k = j; k < 3; ++k) rows[i + j][k - j] -= factor * rows[i][k];
      shake[i + j] -= factor * shake[i];
    }
  }
  for (int i = count - 1; i >= 0; --i)
    shake[i] = (shake[i] - rows[i][1] * shake[i + 1] - rows[i][2] * shake[i + 2]) / rows[i][0];
  shake.resize(count);
  return shake;
}

Point factor_of(const Pose& pose) { return std::exp(Point(pose[2], pose[3])); }

/// The crop with which the steady picture's corners stay in a frame that is shaken by so much.
double crop_for(const Pose& shake, Size frame) {
  const Point centre = centre_of(frame), factor = factor_of(shake);
  const double along = std::abs(factor.real()), across = std::abs(factor.imag());
  const double kept_x =
      (centre.real() - std::abs(shake[0])) / (along * centre.real() + across * centre.imag() + 1e-9);
  const double kept_y =
      (centre.imag() - std::abs(shake[1])) / (along * centre.imag() + across * centre.real() + 1e-9);
  return shake == Pose() ? 0 : std::clamp(1 - std::min(kept_x, kept_y), 0.0, 1.0);
}

/// Where the shake is too large for the crop, the course is pulled towards the path until it fits.
std::vector<Pose> limited_shake(std::span<const Pose> steps, Size frame, const SteadyOptions& options) {
  const double stiffness = std::pow(options.period_frames / (2 * std::numbers::pi), 4);
  std::vector<double> weights(steps.size(), 1);
  std::vector<Pose> shake;
  for (int round = 0, too_large = 1; round < 40 && too_large > 0; ++round) {
    shake = shake_of(steps, weights, stiffness);
    too_large = 0;
    for (std::size_t i = 0; i < shake.size(); ++i) {
      const double excess = crop_for(shake[i], frame) / std::max(options.max_crop, 1e-6);
      if (excess <= 1) continue;
      weights[i] *= std::min(1.2 * excess * excess, 4.0);
      ++too_large;
    }
  }
  for (Pose& pose : shake) {
    for (int tries = 0; crop_for(pose, frame) > options.max_crop; ++tries) pose *= tries < 100 ? 0.95 : 0;
  }
  return shake;
}

Homography view_of(const Pose& shake, double crop, Size frame) {
  const Point centre = centre_of(frame), factor = factor_of(shake) * (1 - crop);
  const Point origin = centre + Point(shake[0], shake[1]) - factor * centre;
  const cv::Matx33f view = cv::Matx33d(factor.real(), -factor.imag(), origin.real(), factor.imag(),
                                       factor.real(), origin.imag(), 0, 0, 1);
  Homography map{};
  std::ranges::copy(view.val, map.h);
  return map;
}

}  // namespace

SteadyPath plan_steady_path(std::span<const CameraMotion> motions, Size frame, const SteadyOptions& options) {
  std::vector<Pose> steps, shake;
  for (const CameraMotion& motion : motions)
    steps.push_back(nearest_similarity(motion.current_from_previous, frame));

  SteadyPath path;
  double changes = 0;
  for (std::size_t begin = 0, end = 1; begin < motions.size(); begin = end++) {
    while (end < motions.size() && motions[end].status != camera_unknown) ++end;
    std::ranges::copy(limited_shake(std::span(steps).subspan(begin, end - begin), frame, options),
                      std::back_inserter(shake));
    for (std::size_t i = begin + 2; i < end; ++i, ++changes) {
      const Pose before = steps[i] - steps[i - 1],
                 after = before - (shake[i] - 2 * shake[i - 1] + shake[i - 2]);
      path.shake_before_px += before[0] * before[0] + before[1] * before[1];
      path.shake_after_px += after[0] * after[0] + after[1] * after[1];
    }
  }
  for (double* squares : {&path.shake_before_px, &path.shake_after_px})
    *squares = std::sqrt(*squares / std::max(changes, 1.0));

  for (const Pose& pose : shake) path.crop = std::max(path.crop, crop_for(pose, frame));
  for (const Pose& pose : shake) path.frame_from_steady.push_back(view_of(pose, path.crop, frame));
  return path;
}

}  // namespace marey::motion
