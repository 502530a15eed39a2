#include "engine/calibrate/person_views.hpp"

#include <map>

#include "engine/geometry/median.hpp"

namespace marey::calibration {
namespace {

/// Over the stature: the most that someone moves from one sample to the next.
constexpr float max_step = 0.25F;

/// One person for as long as they are followed, by the samples' numbers.
using Tracklet = std::map<int, Pose2D>;

std::vector<Tracklet> tracklets_of(const people::ViewSamples& samples) {
  constexpr int max_gap = 5;
  std::vector<Tracklet> all;
  for (int k = 0; k < std::ssize(samples); ++k) {
    for (const Pose2D& pose : samples[k]) {
      if (keypoints::apparent_stature(pose) == 0) continue;
      const auto distance = [&](const Tracklet& tracklet) {
        const auto& [last, last_pose] = *tracklet.rbegin();
        return last == k || k - last > max_gap ? INFINITY : keypoints::pose_distance(pose, last_pose);
      };
      const auto nearest = std::ranges::min_element(all, {}, distance);
      (nearest != all.end() && distance(*nearest) < max_step ? *nearest : all.emplace_back())[k] = pose;
    }
  }
  return all;
}

/// Size times speed, summed over time. Steps are taken over several samples, since noise moves everyone.
float activity_of(const Tracklet& tracklet) {
  float sum = 0;
  for (const auto& [k, pose] : tracklet) {
    const auto later = tracklet.find(k + 4);
    const float step = later != tracklet.end() ? keypoints::pose_distance(pose, later->second) : 0;
    sum += keypoints::apparent_stature(pose) * (0.003F + std::min(step, 0.1F));
  }
  return sum;
}

/// `other`, with left and right as in `like`.
Pose2D sided_like(const Pose2D& other, const Pose2D& like) {
  const auto distance = [&](const Pose2D& pose) {
    float sum = 0;
    for (const int i : keypoints::trunk_keypoints) sum += length(pose[i].at - like[i].at);
    return sum;
  };
  return 2 * distance(keypoints::exchanged(other)) < distance(other) ? keypoints::exchanged(other) : other;
}

}  // namespace

std::optional<MovingPose> PersonCamera::pose_at(double sample) const {
  const auto has = [&](std::int64_t k) { return k >= 0 && k < std::ssize(samples) && samples[k]; };
  const std::int64_t nearest = std::llround(sample);
  if (!has(nearest)) return std::nullopt;
  const Pose2D& own = *samples[nearest];
  const Pose2D before = has(nearest - 1) ? sided_like(*samples[nearest - 1], own) : Pose2D{};
  const Pose2D after = has(nearest + 1) ? sided_like(*samples[nearest + 1], own) : Pose2D{};

  // Each point follows the parabola through its neighbours, or the line to the one that it has.
  const auto late = static_cast<float>(sample - static_cast<double>(nearest));
  MovingPose moving{own};
  for (int i = 0; i < body_points; ++i) {
    const bool has_before = before[i].confidence > 0, has_after = after[i].confidence > 0;
    const Vec2 in = own[i].at - before[i].at, out = after[i].at - own[i].at;
    const Vec2 slope = has_before && has_after ? 0.5F * (in + out)
                       : has_before            ? in
                       : has_after             ? out
                                               : Vec2{};
    const Vec2 bend = has_before && has_after ? out - in : Vec2{};
    moving.pose[i].at = own[i].at + late * (slope + 0.5F * late * bend);
    moving.velocities[i] = slope + late * bend;
  }
  return moving;
}

float PersonCamera::motion() const {
  std::vector<float> statures;
  for (const auto& pose : samples) {
    if (pose) statures.push_back(keypoints::apparent_stature(*pose));
  }
  float sum = 0;
  for (int i = 0; i < keypoints::limb_keypoints; ++i) {
    // The lesser and the greater of both sides stay put when a detector exchanges them.
    std::array<std::vector<float>, 2> coordinates;
    for (const auto& pose : samples) {
      if (!pose || std::min((*pose)[i].confidence, (*pose)[keypoints::opposite[i]].confidence) <
                       keypoints::min_confidence)
        continue;
      const Vec2 a = (*pose)[i].at, b = (*pose)[keypoints::opposite[i]].at;
      coordinates[0].push_back(i < keypoints::opposite[i] ? std::min(a.x, b.x) : std::max(a.x, b.x));
      coordinates[1].push_back(i < keypoints::opposite[i] ? std::min(a.y, b.y) : std::max(a.y, b.y));
    }
    if (coordinates[0].empty()) continue;
    const auto range = [&](int axis) {
      return quantile(coordinates[axis], 0.9) - quantile(coordinates[axis], 0.1);
    };
    sum += std::hypot(range(0), range(1));
  }
  return statures.empty() ? 0 : sum / float{keypoints::limb_keypoints} / median(statures);
}

std::vector<std::optional<Pose2D>> main_person(const people::ViewSamples& samples) {
  std::vector<std::pair<float, Tracklet>> ranked;
  for (Tracklet& tracklet : tracklets_of(samples))
    ranked.emplace_back(activity_of(tracklet), std::move(tracklet));
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& one) { return one.first; });

  // Someone who is seen at the same time as the main person is someone else.
  std::vector<std::optional<Pose2D>> main(samples.size());
  for (const auto& [activity, tracklet] : ranked) {
    const auto overlap =
        std::ranges::count_if(tracklet, [&](const auto& one) { return main[one.first].has_value(); });
    if (4 * overlap > std::ssize(tracklet)) continue;
    for (const auto& [k, pose] : tracklet) main[k] = main[k].value_or(pose);
  }
  return main;
}

}  // namespace marey::calibration
