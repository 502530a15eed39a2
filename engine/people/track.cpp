#include "engine/people/track.hpp"

#include "engine/geometry/median.hpp"

namespace marey::people {
namespace {

using keypoints::exchanged;

/// Over the stature: a view whose `median_miss` is greater shows someone else, or nonsense.
constexpr float max_view_miss = 0.07F;

/// How badly the rays of the legs, or of the rest, fit a pose.
float misfit_of(const Rays& rays, const Pose3D& pose, float stature, bool legs) {
  float sum = 0;
  for (int i = 0; i < keypoints::nose; ++i) {
    if (keypoints::is_on_leg(i) != legs) continue;
    const float miss = length(rays[i].offset_to(pose[i].at)) / (1.5F * ray_spread * stature);
    sum += rays[i].confidence * std::log1p(miss * miss);
  }
  return sum;
}

/// Detectors now and then exchange left and right in one view. They are mostly right, so the other way must
/// fit clearly better.
bool is_clearly_less(float exchanged_misfit, float misfit) { return exchanged_misfit + 0.5F < 0.7F * misfit; }

void exchange_sides(Sighting& sighting, bool legs) {
  sighting.pose = exchanged(sighting.pose, legs, !legs);
  sighting.rays = exchanged(sighting.rays, legs, !legs);
}

Pose3D triangulated(const Track& track) {
  std::vector<Rays> views;
  for (const Sighting& sighting : track.sightings) views.push_back(sighting.rays);
  return triangulate(views, track.pose, track.stature);
}

/// How badly the views agree among themselves, on limbs of the usual lengths.
float discord_of(const Track& track, bool legs) {
  const Pose3D pose = triangulated(track);
  float sum = 0;
  for (const Sighting& sighting : track.sightings) sum += misfit_of(sighting.rays, pose, track.stature, legs);
  for (const auto& [from, to, usual, radius] : std::span(keypoints::links).first(keypoints::long_links)) {
    const float excess = (length(pose[from].at - pose[to].at) / (usual * track.stature) - 1) / 0.25F;
    if (keypoints::is_on_leg(from) == legs) sum += std::log1p(excess * excess);
  }
  return sum;
}

/// For each view, whether it has left and right the other way round from the track.
std::vector<bool> exchanged_views(const Track& track, bool legs) {
  std::vector<bool> are_wrong;
  float as_found = 0, turned = 0;
  for (const Sighting& sighting : track.sightings) {
    const float own = misfit_of(sighting.rays, track.pose, track.stature, legs);
    const float other = misfit_of(exchanged(sighting.rays), track.pose, track.stature, legs);
    are_wrong.push_back(is_clearly_less(other, own));
    as_found += own;
    turned += other;
  }
  if (std::ranges::adjacent_find(are_wrong, std::not_equal_to()) == are_wrong.end()) return are_wrong;

  // A track that has once paired a left limb with a right one fits that pairing best from then on. So views
  // that agree better as they are stay together.
  Track settled = track;
  for (std::size_t i = 0; i < are_wrong.size(); ++i) {
    if (are_wrong[i]) exchange_sides(settled.sightings[i], legs);
  }
  if (discord_of(track, legs) < discord_of(settled, legs))
    are_wrong.assign(are_wrong.size(), is_clearly_less(turned, as_found));
  return are_wrong;
}

/// Makes the views agree with the track on left and right. If most of them disagree for some frames, or when
/// the track is new, it is the track that is wrong.
void settle_sides(Track& track) {
  for (const bool legs : {true, false}) {
    // A track whose halves face the same way is hard to overrule: even all views may mistake a dark face for
    // the back of the head, for a few frames.
    const auto across = [&](int left) {
      return track.pose[left].at - track.pose[keypoints::opposite[left]].at;
    };
    const Vec3 shoulders = across(keypoints::left_shoulder), hips = across(keypoints::left_hip);
    const float min_rate = dot(shoulders, hips) > 0.3F * length(shoulders) * length(hips) ? 0.04F : 0.15F;

    float votes = 0, total = 1e-3F;
    const std::vector<bool> are_wrong = exchanged_views(track, legs);
    for (std::size_t i = 0; i < are_wrong.size(); ++i) {
      Sighting& sighting = track.sightings[i];
      const bool is_wrong = are_wrong[i];
      if (is_wrong) exchange_sides(sighting, legs);

      // A view in which both ways fit alike has no vote.
      const float clarity = misfit_of(exchanged(sighting.rays), track.pose, track.stature, legs) -
                            misfit_of(sighting.rays, track.pose, track.stature, legs);
      const float weight = std::clamp(clarity / 2, 0.0F, 1.0F);
      votes += is_wrong ? weight : 0;
      total += weight;
    }
    float& dissent = track.dissent[legs ? 0 : 1];
    dissent += std::min(total, 1.0F) * std::max(1 / static_cast<float>(1 + track.measurements), min_rate) *
               (votes / total - dissent);
    if (dissent <= 0.6F) continue;
    dissent = 1 - dissent;
    track.pose = exchanged(track.pose, legs, !legs);
    track.velocity = exchanged(track.velocity, legs, !legs);
    for (Sighting& sighting : track.sightings) exchange_sides(sighting, legs);
  }
}

/// The points that no view shows move with the others, and stay within a body's reach.
void carry_unseen(Pose3D& pose, const Pose3D& before, float stature) {
  Vec3 shift{}, centre{};
  float count = 0;
  for (int i = 0; i < keypoint_count; ++i) {
    if (pose[i].views == 0) continue;
    shift += pose[i].at - before[i].at;
    centre += pose[i].at;
    ++count;
  }
  for (int i = 0; i < keypoint_count && count > 0; ++i) {
    if (pose[i].views == 0 && pose[i].at == before[i].at) pose[i].at += 1 / count * shift;
    const Vec3 offset = pose[i].at - 1 / count * centre;
    if (length(offset) > 0.9F * stature)
      pose[i] = {1 / count * centre + 0.5F * stature * normalised(offset), 0};
  }
}

}  // namespace

void Track::predict(float seconds) {
  // Limbs soon turn round, so without news only the trunk's velocity lasts.
  const Vec3 common = 0.5F * (velocity[keypoints::left_hip] + velocity[keypoints::right_hip]);
  for (int i = 0; i < keypoint_count; ++i) {
    if (pose[i].views == 0 || sightings.empty()) velocity[i] = std::exp(-seconds / 0.5F) * common;
    pose[i].at += std::min(seconds, 0.1F) * velocity[i];
  }
  sightings.clear();
}

void Track::update(std::vector<Sighting> found, std::span<const Camera> cameras,
                   std::span<const float> lateness_s, double time_s) {
  sightings = std::move(found);
  for (Sighting& sighting : sightings) sighting.rays = rays_of(cameras[sighting.view], sighting.pose);
  settle_sides(*this);
  for (Sighting& sighting : sightings) {
    for (int i = 0; i < keypoint_count; ++i)
      sighting.rays[i].origin += -lateness_s[sighting.view] * velocity[i];
  }

  Pose3D next = triangulated(*this);
  const auto miss_of = [&](const Sighting& sighting) { return median_miss(sighting.rays, next); };
  while (!sightings.empty()) {
    const auto worst = std::ranges::max_element(sightings, {}, miss_of);
    if (miss_of(*worst) <= max_view_miss * stature) break;
    sightings.erase(worst);
    next = triangulated(*this);
  }
  if (sightings.empty()) return;

  // One camera tells distance only by size.
  if (cameras.size() == 1) {
    const Pose3D lifted = lift(cameras[0], sightings[0].pose, stature);
    for (int i = 0; i < keypoint_count; ++i) {
      if (lifted[i].views > 0) next[i].at += 0.2F * (lifted[i].at - next[i].at);
    }
  }
  carry_unseen(next, pose, stature);

  // An alpha-beta filter that takes the measured place as it is.
  if (const auto seconds = static_cast<float>(time_s - seen_s); seconds > 0) {
    for (int i = 0; i < keypoint_count; ++i) {
      velocity[i] += 1 / (seconds + 0.04F) * (next[i].at - pose[i].at);
      const float speed = length(velocity[i]), max_speed = 5 * stature;
      if (speed > max_speed) velocity[i] = max_speed / speed * velocity[i];
    }
  }
  pose = next;
  seen_s = time_s;
  for (const Sighting& sighting : sightings) appearance.add(sighting.appearance);
  if (cameras.size() == 1) {
    located_s = time_s;
    ++measurements;
  } else if (const float measured = stature_of(pose); measured > 0) {
    located_s = time_s;
    stature += (measured - stature) / static_cast<float>(std::min(++measurements, 100));
  }
}

}  // namespace marey::people
