#include "engine/people/triangulation.hpp"

#include <opencv2/core.hpp>

#include "engine/geometry/median.hpp"
#include "engine/geometry/rig.hpp"

namespace marey::people {
namespace {

using namespace keypoints;

/// Over the stature. Two views of one person miss each other by a third of this.
constexpr float max_pair_miss = 0.03F;

/// Cauchy's loss, from a squared distance in spreads.
float robust_loss(float squared) { return std::log1p(squared); }

/// Midway along the shortest line between two rays; nothing if they are parallel, or that lies behind one.
std::optional<Vec3> crossing_of(const Ray& a, const Ray& b) {
  const Vec3 between = b.origin - a.origin;
  const float cosine = dot(a.direction, b.direction), sine2 = 1 - cosine * cosine;
  if (sine2 < 1e-4F) return std::nullopt;
  const float along_a = (dot(between, a.direction) - cosine * dot(between, b.direction)) / sine2;
  const float along_b = cosine * along_a - dot(between, b.direction);
  if (along_a <= 0 || along_b <= 0) return std::nullopt;
  return 0.5F * (a.origin + along_a * a.direction + b.origin + along_b * b.direction);
}

WorldPoint meeting_point(const std::vector<Ray>& rays, Vec3 prior, float spread) {
  const auto squared = [spread](Vec3 offset) { return dot(offset, offset) / (spread * spread); };
  const auto cost_of = [&](Vec3 point) {
    float cost = 0.2F * robust_loss(squared(point - prior) / 9);
    for (const Ray& ray : rays) cost += ray.confidence * robust_loss(squared(ray.offset_to(point)));
    return cost;
  };

  // Start from the best crossing of two rays, which a wrong third one cannot spoil.
  Vec3 point = prior;
  float least = cost_of(prior);
  for (std::size_t i = 0; i < rays.size(); ++i) {
    for (std::size_t j = i + 1; j < std::min(rays.size(), i + 5); ++j) {
      const auto crossing = crossing_of(rays[i], rays[j]);
      if (const float cost = crossing ? cost_of(*crossing) : least; cost < least) {
        least = cost;
        point = *crossing;
      }
    }
  }

  // Iteratively reweighted least squares.
  for (int iteration = 0; iteration < 3; ++iteration) {
    const float pull = 0.02F / (1 + squared(point - prior) / 9);
    cv::Matx33d matrix = cv::Matx33d::eye() * pull;
    Vec3 sum = pull * (prior - point);
    for (const Ray& ray : rays) {
      const Vec3 offset = ray.offset_to(point);
      const float weight = ray.confidence / (1 + squared(offset));
      const cv::Vec3d along(ray.direction.x, ray.direction.y, ray.direction.z);
      matrix += (cv::Matx33d::eye() - along * along.t()) * weight;
      sum += -weight * offset;
    }
    const cv::Vec3f step = matrix.solve(cv::Vec3d(sum.x, sum.y, sum.z), cv::DECOMP_LU);
    point += {step[0], step[1], step[2]};
  }
  const auto agrees = [&](const Ray& ray) {
    return ray.confidence >= min_confidence && squared(ray.offset_to(point)) < 4;
  };
  return {point, static_cast<int>(std::ranges::count_if(rays, agrees))};
}

/// Each long link's length, over its share of the stature.
std::vector<float> statures_by_link(const Pose3D& pose, int min_views) {
  std::vector<float> statures;
  for (const Link& link : std::span(links).first(long_links)) {
    if (std::min(pose[link.from].views, pose[link.to].views) >= min_views)
      statures.push_back(length(pose[link.from].at - pose[link.to].at) / link.length);
  }
  return statures;
}

/// Puts the points that no view shows at the mean of the others.
void fill_unseen(Pose3D& pose) {
  Vec3 sum{};
  float count = 0;
  for (const WorldPoint& point : pose) {
    if (point.views == 0) continue;
    sum += point.at;
    ++count;
  }
  for (int i = 0; i < keypoint_count && count > 0; ++i) {
    if (pose[i].views == 0) pose[i].at = pose[opposite[i]].views > 0 ? pose[opposite[i]].at : 1 / count * sum;
  }
}

std::optional<PairedPose> pair_as_given(const Rays& first, const Rays& second) {
  Pose3D pose;
  for (int i = 0; i < keypoint_count; ++i) {
    if (std::min(first[i].confidence, second[i].confidence) < min_confidence) continue;
    if (const auto crossing = crossing_of(first[i], second[i])) pose[i] = {*crossing, 2};
  }
  std::vector<float> statures = statures_by_link(pose, 2);
  if (statures.size() < 4) return std::nullopt;
  const float stature = median(statures);
  for (float& one : statures) one = std::abs(one / stature - 1);
  const float miss = median_miss(first, pose) / stature;
  if (!(miss <= max_pair_miss) || quantile(statures, 0.75) > 0.3F) return std::nullopt;
  fill_unseen(pose);
  return PairedPose{pose, stature, miss};
}

}  // namespace

Rays rays_of(const Camera& camera, const Pose2D& pose) {
  Rays rays;
  for (int i = 0; i < keypoint_count; ++i) {
    if (pose[i].confidence <= 0) continue;
    const Vec3 direction = ray_within(camera, pose[i].at, 1e-3F);
    if (std::isnormal(length(direction))) rays[i] = {position_of(camera), direction, pose[i].confidence};
  }
  return rays;
}

Vec3 pelvis_of(const Pose3D& pose) { return 0.5F * (pose[left_hip].at + pose[right_hip].at); }
Vec3 neck_of(const Pose3D& pose) { return 0.5F * (pose[left_shoulder].at + pose[right_shoulder].at); }

Pose3D triangulate(std::span<const Rays> views, const Pose3D& prior, float stature) {
  Pose3D pose;
  std::vector<Ray> rays;
  for (int i = 0; i < keypoint_count; ++i) {
    rays.clear();
    for (const Rays& view : views) {
      if (view[i].confidence > 0) rays.push_back(view[i]);
    }
    pose[i] = meeting_point(rays, prior[i].at, ray_spread * stature);
  }
  return pose;
}

Pose3D lift(const Camera& camera, const Pose2D& pose, float stature) {
  const Rays rays = rays_of(camera, pose);
  const float per_pixel = stature / std::max(apparent_stature(pose), 1.0F);
  Pose3D lifted;
  for (int i = 0; i < keypoint_count; ++i) {
    if (rays[i].confidence < min_confidence) continue;
    const float ahead = std::max(math::camera_direction(&camera, rays[i].direction).z, 0.2F);
    // The network's depths are about twice too deep.
    lifted[i] = {rays[i].origin + (camera.fy + 0.5F * pose[i].depth) * per_pixel / ahead * rays[i].direction,
                 1};
  }
  fill_unseen(lifted);
  return lifted;
}

float stature_of(const Pose3D& pose, int min_views) {
  const std::vector<float> statures = statures_by_link(pose, min_views);
  return statures.size() < 3 ? 0 : median(statures);
}

float median_miss(const Rays& rays, const Pose3D& pose) {
  std::vector<float> misses;
  for (int i = 0; i < limb_keypoints; ++i) {
    if (rays[i].confidence >= min_confidence && pose[i].views > 0)
      misses.push_back(length(rays[i].offset_to(pose[i].at)));
  }
  return misses.size() < 3 ? INFINITY : median(misses);
}

std::optional<PairedPose> pair_views(const Rays& first, const Rays& second) {
  const auto own = pair_as_given(first, second), other = pair_as_given(first, exchanged(second));
  return other && (!own || other->miss < 0.6F * own->miss) ? other : own;
}

Pose2D project_pose(const Camera& camera, const Pose3D& pose) {
  Pose2D projected;
  for (int i = 0; i < keypoint_count; ++i) {
    if (const auto pixel = project(camera, pose[i].at)) projected[i] = {*pixel, 1};
  }
  return projected;
}

float pixels_of(const Camera& camera, Vec3 point, float length) {
  const Vec3 ray = point - position_of(camera);
  const Vec3 aside = normalised(cross(ray, math::world_direction(&camera, {1, 0, 0})));
  const auto a = project(camera, point), b = project(camera, point + 0.05F * length * aside);
  return a && b ? 20 * marey::length(*a - *b) : 0;
}

}  // namespace marey::people
