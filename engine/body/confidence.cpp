// With keypoints, confidence comes from an estimate of the worst joint's error. That is how far the rays miss
// the body, times how much their geometry magnifies a miss, times how poorly the silhouettes fit. All lengths
// here are shares of the stature.
#include "engine/body/confidence.hpp"

#include <opencv2/core.hpp>

#include "engine/geometry/median.hpp"

namespace marey::body {
namespace {

using keypoints::limb_keypoints;

/// The estimated error at which confidence is `poor_overlap`. The benchmark `body-confidence` counts the
/// good and bad frames above it.
constexpr float doubtful_error = 0.05F;

/// One less the overlap, for a good fit on real footage.
constexpr float ordinary_shortfall = 0.12F;

/// Of the rays, on real footage. The mean miss says more of the detector than of the pose, so it counts
/// little.
constexpr float ordinary_miss = 0.015F;

/// A ray that misses by more than this does not hold its joint.
constexpr float holding_miss = 0.04F;

/// Of the way that a joint moves in the time by which views are out of step: the error that this causes.
constexpr float lag_error_share = 0.55F;

/// One camera's rays fit at any depth, so their misses do not show this much of the error.
constexpr float one_camera_error = 0.06F;

/// Soles and a floor that is itself estimated account for this much below the floor.
constexpr float floor_tolerance = 0.06F;

struct JointSupport {
  float miss = 0;      ///< The weighted mean of its rays'.
  float dilution = 0;  ///< Its error along the least certain direction, for each unit of error in the rays.
  bool is_seen = false;
};

struct RaySupport {
  std::array<JointSupport, limb_keypoints> joints;
  float miss;  ///< Over all joints.
};

RaySupport support_of(const people::Track& track, const MarkerPoints& points, float stature) {
  RaySupport support{};
  float all_misses = 0, all_weights = 1e-6F;
  for (int i = 0; i < limb_keypoints; ++i) {
    // A joint that no ray shows is taken to be missed by a little.
    float weights = 0.05F, misses = weights * holding_miss;
    cv::Matx33f information;
    for (const people::Sighting& sighting : track.sightings) {
      const people::Ray& ray = sighting.rays[i];
      const float miss = std::min(length(ray.offset_to(points[i])) / stature, 0.1F);
      const cv::Vec3f along(ray.direction.x, ray.direction.y, ray.direction.z);
      information += (cv::Matx33f::eye() - along * along.t()) *
                     (ray.confidence / (1 + std::pow(miss / holding_miss, 4.0F)));
      misses += ray.confidence * miss;
      weights += ray.confidence;
      all_misses += ray.confidence * miss;
      all_weights += ray.confidence;
    }
    cv::Vec3f eigenvalues;
    cv::eigen(information, eigenvalues);
    support.joints[i] = {misses / weights, 1 / std::sqrt(std::max(eigenvalues[2], 0.0F) + 0.005F),
                         eigenvalues[0] > 0};
  }
  support.miss = all_misses / all_weights;
  return support;
}

}  // namespace

void UsualFit::add_overlap(float own) {
  if (own >= thresholds.doubt_begins * overlap)
    overlap = overlap > 0 ? std::lerp(overlap, own, thresholds.usual_overlap_rate) : own;
}

float confidence_of_overlap(float overlap, float usual_overlap) {
  return std::max(overlap - 1.5F * std::max(thresholds.doubt_ends * usual_overlap - overlap, 0.0F),
                  std::min(overlap, 0.1F));
}

Confidence judge_pose(const Body& body, const Markers& markers, const BodyState& pose,
                      const Evidence& evidence, UsualFit& usual) {
  const bool has_overlap = evidence.fit && evidence.fit->overlap > 0;
  if (has_overlap) usual.add_overlap(evidence.fit->overlap);
  if (evidence.track == nullptr || evidence.track->sightings.empty())
    return {confidence_of_overlap(evidence.fit.value().overlap, usual.overlap), evidence.fit->limbs};

  const float stature = pose.values[stature_value];
  const RaySupport support = support_of(*evidence.track, marker_points(body, markers, pose), stature);

  // Loose clothes lower every frame's overlap, which says less than a fall in some.
  const float shortfall = has_overlap ? 1 - evidence.fit->overlap : ordinary_shortfall;
  const float usual_shortfall = std::max(has_overlap ? 1 - usual.overlap : 0, ordinary_shortfall);
  const float misfit =
      std::pow(shortfall / usual_shortfall, 2.5F) * std::pow(usual_shortfall / ordinary_shortfall, 0.25F);

  std::array<float, judged_limbs> limb_errors{};
  std::vector<float> dilutions;
  float speed = 0;
  for (int i = 0; i < limb_keypoints; ++i) {
    const auto [own, dilution, is_seen] = support.joints[i];
    limb_errors[i / 3] = std::max(limb_errors[i / 3], std::sqrt(own * support.miss) * dilution);
    dilutions.push_back(dilution);
    speed = std::max(speed, length(evidence.track->velocity[i]) / stature);
  }
  const float sunk =
      (body.reach(pose, -evidence.ground.up) + evidence.ground.floor) / stature - floor_tolerance;
  const float miss = std::sqrt(ordinary_miss * support.miss);
  const float error = misfit * std::sqrt(miss * median(dilutions) * std::ranges::max(limb_errors)) +
                      lag_error_share * evidence.lag_error_s * speed + 0.5F * std::max(sunk, 0.0F) +
                      (evidence.has_one_camera ? one_camera_error : 0);
  usual.error = usual.error > 0 ? std::lerp(usual.error, std::min(error, 1.0F), 0.5F) : error;

  const float odds = 1 / thresholds.poor_overlap - 1;
  Confidence confidence{1 / (1 + odds * std::pow(usual.error / doubtful_error, 0.6F))};

  // However well the other keypoints fit, that says nothing of a joint which no view shows.
  for (int i = 0; i < limb_keypoints; ++i) {
    const auto [own, dilution, is_seen] = support.joints[i];
    if (!is_seen)
      limb_errors[i / 3] = std::max(limb_errors[i / 3], std::sqrt(own * ordinary_miss) * dilution);
  }
  for (int limb = 0; limb < judged_limbs; ++limb)
    confidence.limbs[limb] =
        1 / (1 + std::pow(std::sqrt(misfit) * limb_errors[limb] / (2.25F * doubtful_error), 1.3F));
  return confidence;
}

}  // namespace marey::body
