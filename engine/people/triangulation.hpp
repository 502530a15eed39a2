// From keypoints in calibrated views to points in the world. Lengths are in the rig's own unit, and limits
// are shares of a person's stature, so none of this needs to know that unit.
#pragma once

#include <optional>
#include <span>

#include "engine/keypoints/keypoints.hpp"
#include "marey/camera.hpp"

namespace marey::people {

using keypoints::keypoint_count;
using keypoints::Pose2D;

struct Ray {
  Vec3 origin{}, direction{};
  float confidence = 0;

  /// From the ray's nearest point to `point`.
  [[nodiscard]] Vec3 offset_to(Vec3 point) const {
    return point - origin - dot(point - origin, direction) * direction;
  }
};

/// One person in one view.
using Rays = std::array<Ray, keypoint_count>;

Rays rays_of(const Camera& camera, const Pose2D& pose);

struct WorldPoint {
  Vec3 at{};
  int views = 0;  ///< Whose rays pass near it. With fewer than two, it is partly a guess.
};

using Pose3D = std::array<WorldPoint, keypoint_count>;

Vec3 pelvis_of(const Pose3D& pose);
Vec3 neck_of(const Pose3D& pose);

/// The share of the stature by which a good detector's rays miss a joint.
inline constexpr float ray_spread = 0.025F;

/// Each point is where most of its rays meet. What they leave open is taken from `prior`.
Pose3D triangulate(std::span<const Rays> views, const Pose3D& prior, float stature);

/// From one view, for a person of this stature.
Pose3D lift(const Camera& camera, const Pose2D& pose, float stature);

/// From the links between points that at least `min_views` views agree on; 0 if too few do.
float stature_of(const Pose3D& pose, int min_views = 2);

/// The median distance of the rays from the limbs' joints; infinite if there are too few.
float median_miss(const Rays& rays, const Pose3D& pose);

struct PairedPose {
  Pose3D pose;
  float stature;
  float miss;  ///< `median_miss`, over the stature.
};

/// Nothing unless the two views' rays meet in a body of human proportions. The second may have left and right
/// exchanged.
std::optional<PairedPose> pair_views(const Rays& first, const Rays& second);

/// The pose in a view, with a confidence of 1 for the points ahead of the camera.
Pose2D project_pose(const Camera& camera, const Pose3D& pose);

/// How many pixels a length takes at this point; 0 behind the camera.
float pixels_of(const Camera& camera, Vec3 point, float length);

}  // namespace marey::people
