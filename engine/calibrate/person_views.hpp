// One person's keypoints in cameras that are not placed yet.
#pragma once

#include <optional>

#include "engine/calibrate/pose.hpp"
#include "engine/geometry/intrinsics.hpp"
#include "engine/people/lags.hpp"

namespace marey::calibration {

using keypoints::Pose2D;

/// The limbs' joints, the heels and the toes. The face turns, and is guessed when it is seen from behind.
inline constexpr int body_points = keypoints::nose;

/// As of a phone or a webcam, which sees some 70 degrees across its diagonal.
inline double usual_focal_px(Size size) { return 0.7 * std::hypot(size.width, size.height); }

/// A pose at a moment that may lie between two samples.
struct MovingPose {
  Pose2D pose;
  std::array<Vec2, body_points> velocities{};  ///< In pixels a sample; 0 where they are not known.
};

struct PersonCamera {
  std::string name;
  Intrinsics lens;
  bool has_known_lens;  ///< Or else its focal length is to be found.

  std::vector<std::optional<Pose2D>> samples{};  ///< Of the person, at evenly spaced times.
  Pose from_world{};
  double lag = 0;  ///< In samples, by which it shows a moment later than the first camera does.

  /// At a time of its own clock, in samples.
  [[nodiscard]] std::optional<MovingPose> pose_at(double sample) const;

  /// The mean extent of the joints' paths in the image, over the person's stature.
  [[nodiscard]] float motion() const;
};

/// Of everyone in a view, whoever is largest and moves the most.
std::vector<std::optional<Pose2D>> main_person(const people::ViewSamples& samples);

}  // namespace marey::calibration
