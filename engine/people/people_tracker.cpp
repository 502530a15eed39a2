// Which sightings belong to whom. identities.cpp has the rest of `PeopleTracker`.
#include "engine/people/people_tracker.hpp"

#include "engine/keypoints/finder.hpp"
#include "engine/limits.hpp"

namespace marey::people {
namespace {

/// Over the stature: how far a sighting may lie from a track's prediction, and how much further for each
/// second without one.
constexpr float max_jump = 0.15F;
constexpr float max_jump_per_second = 1.5F;

/// Over the stature: the `median_miss` of a third view of someone new.
constexpr float max_group_miss = 0.05F;

/// Sightings in several views that agree on a person.
struct Group {
  PairedPose paired;
  std::vector<std::size_t> members;
};

Group grouped(const PairedPose& paired, std::size_t first, std::size_t second,
              std::span<const Sighting> sightings) {
  Group group{paired, {first, second}};
  std::map<int, std::pair<float, std::size_t>> nearest;
  for (std::size_t i = 0; i < sightings.size(); ++i) {
    const auto& [view, rays] = std::tie(sightings[i].view, sightings[i].rays);
    const float miss =
        std::min(median_miss(rays, paired.pose), median_miss(keypoints::exchanged(rays), paired.pose));
    if (view == sightings[first].view || view == sightings[second].view ||
        miss > max_group_miss * paired.stature)
      continue;
    if (!nearest.contains(view) || miss < nearest[view].first) nearest[view] = {miss, i};
  }
  for (const auto& [view, entry] : nearest) group.members.push_back(entry.second);
  return group;
}

/// Those of the most views first, and then those that agree best.
std::vector<Group> groups_among(std::span<const Sighting> sightings) {
  std::vector<Group> groups;
  for (std::size_t a = 0; a < sightings.size(); ++a) {
    for (std::size_t b = a + 1; b < sightings.size(); ++b) {
      if (sightings[a].view == sightings[b].view) continue;
      if (const auto paired = pair_views(sightings[a].rays, sightings[b].rays))
        groups.push_back(grouped(*paired, a, b, sightings));
    }
  }
  std::ranges::stable_sort(groups, {}, [](const Group& group) {
    return std::pair(-std::ssize(group.members), group.paired.miss);
  });
  return groups;
}

std::vector<CropCover> covers_in(const Camera& camera, const Track& track, float widening = 1) {
  return keypoints::covers_of(project_pose(camera, track.pose),
                              pixels_of(camera, pelvis_of(track.pose), track.stature), true, widening);
}

}  // namespace

void PeopleTracker::step(double time_s, std::vector<float> lateness_s, std::vector<Sighting> sightings) {
  begin_frame(time_s, std::move(lateness_s));
  admit(assign(std::move(sightings)));
  end_frame();
}

void PeopleTracker::begin_frame(double time_s, std::vector<float> lateness_s) {
  for (Track& track : tracks_) track.predict(std::max(static_cast<float>(time_s - time_s_), 0.0F));
  time_s_ = time_s;
  lateness_s_ = std::move(lateness_s);
  first_new_id_ = next_id_;
}

float PeopleTracker::distance_of(const Track& track, const Sighting& sighting) const {
  const Rays rays = rays_of(options_->cameras[sighting.view], sighting.pose);
  const Vec3 ahead = pelvis_of(track.pose) - position_of(options_->cameras[sighting.view]);
  if (std::ranges::any_of(rays, [&](const Ray& ray) { return dot(ray.direction, ahead) < 0; }))
    return INFINITY;
  return std::min(median_miss(rays, track.pose), median_miss(keypoints::exchanged(rays), track.pose)) /
         track.stature;
}

/// A detector guesses at the joints that someone else hides, or takes theirs.
void PeopleTracker::discount_hidden(const Track& track, Sighting& sighting) const {
  const Camera& camera = options_->cameras[sighting.view];
  const auto distance = [&](const Track& one) { return length(pelvis_of(one.pose) - position_of(camera)); };
  const Pose2D expected = project_pose(camera, track.pose);
  for (const Track& other : tracks_) {
    if (!other.is_confirmed() || distance(other) >= distance(track)) continue;
    const auto covers = covers_in(camera, other);
    for (int i = 0; i < keypoint_count; ++i) {
      if (keypoints::is_covered(expected[i].at, covers)) sighting.pose[i].confidence *= 0.25F;
    }
  }
}

/// The landmark network finds a pose in any crop that holds a part of someone, and crops follow the track. So
/// a false track could live on a true one's picture, unless it has to show apart from it.
bool PeopleTracker::stands_alone(const Track& track) const {
  const auto is_clear = [&](const Sighting& sighting) {
    std::vector<CropCover> covers;
    for (const Track& other : tracks_) {
      if (other.id != track.id && other.is_confirmed())
        std::ranges::copy(covers_in(options_->cameras[sighting.view], other, 1.5F),
                          std::back_inserter(covers));
    }
    return keypoints::stands_clear(sighting.pose, covers);
  };
  return std::ranges::count_if(track.sightings, is_clear) >=
         std::min<std::ptrdiff_t>(std::ssize(options_->cameras), 2);
}

std::vector<Sighting> PeopleTracker::assign(std::vector<Sighting> sightings, int first_id) {
  // Each sighting can only go to the track that it is nearest to, and the nearest pairs go first.
  std::vector<std::tuple<float, std::size_t, std::size_t>> pairs;
  for (std::size_t s = 0; s < sightings.size(); ++s) {
    std::vector<float> distances;
    for (const Track& track : tracks_) distances.push_back(distance_of(track, sightings[s]));
    for (std::size_t t = 0; t < tracks_.size(); ++t) {
      const Track& track = tracks_[t];
      const float reach = max_jump + max_jump_per_second * static_cast<float>(time_s_ - track.seen_s);
      const bool may_take = sightings[s].owner == 0 || sightings[s].owner == track.id;
      if (track.id >= first_id && may_take && distances[t] < std::min(reach, 0.4F) &&
          distances[t] < 1.5F * std::ranges::min(distances) + 0.01F)
        pairs.emplace_back(distances[t], s, t);
    }
  }
  std::ranges::sort(pairs);

  std::vector<std::vector<Sighting>> taken(tracks_.size());
  std::vector<int> takers(sightings.size(), -1);
  for (const auto& [distance, s, t] : pairs) {
    if (takers[s] >= 0 || std::ranges::count(taken[t], sightings[s].view, &Sighting::view) > 0) continue;
    takers[s] = static_cast<int>(t);
    discount_hidden(tracks_[t], taken[t].emplace_back(sightings[s]));
  }
  for (std::size_t t = 0; t < tracks_.size(); ++t) {
    std::ranges::sort(taken[t], {}, &Sighting::view);
    Track& track = tracks_[t];
    if (taken[t].empty()) continue;
    const bool is_first_look = track.seen_s < time_s_;
    track.update(std::move(taken[t]), options_->cameras, lateness_s_, time_s_);
    if (is_first_look && track.located_s == time_s_ && !track.is_confirmed() && stands_alone(track))
      ++track.clear_frames;
  }

  std::vector<Sighting> rest;
  for (std::size_t s = 0; s < sightings.size(); ++s) {
    if (takers[s] < 0 ||
        std::ranges::count(tracks_[takers[s]].sightings, sightings[s].view, &Sighting::view) == 0)
      rest.push_back(std::move(sightings[s]));
  }
  return rest;
}

/// No two people stand so close, so a group that does is made of a known person's strays.
bool PeopleTracker::is_tracked(const Pose3D& pose, float stature) const {
  return std::ranges::any_of(tracks_, [&](const Track& track) {
    return track.located_s == time_s_ &&
           length(pelvis_of(track.pose) - pelvis_of(pose)) + length(neck_of(track.pose) - neck_of(pose)) <
               0.25F * stature;
  });
}

std::vector<Sighting> PeopleTracker::admit(std::vector<Sighting> sightings) {
  const std::vector<Camera>& cameras = options_->cameras;
  for (Sighting& sighting : sightings) sighting.rays = rays_of(cameras[sighting.view], sighting.pose);
  std::vector<Group> groups = groups_among(sightings);
  for (std::size_t i = 0; i < sightings.size() && cameras.size() == 1; ++i) {
    const Pose3D pose = lift(cameras[0], sightings[i].pose, options_->usual_stature);
    if (stature_of(pose, 1) > 0) groups.push_back({{pose, options_->usual_stature, 0}, {i}});
  }

  std::vector<bool> is_used(sightings.size());
  for (const auto& [paired, members] : groups) {
    if (std::ssize(tracks_) == max_people || is_tracked(paired.pose, paired.stature) ||
        std::ranges::any_of(members, [&](std::size_t i) { return is_used[i]; }))
      continue;
    std::vector<Sighting> own;
    for (const std::size_t i : members) own.push_back(sightings[i]);
    std::ranges::sort(own, {}, &Sighting::view);
    Track track{
        .id = next_id_, .pose = paired.pose, .stature = paired.stature, .born_s = time_s_, .seen_s = time_s_};
    track.update(std::move(own), cameras, lateness_s_, time_s_);
    const bool is_plausible = options_->surveyed.empty() || (track.stature > 0.4F * options_->usual_stature &&
                                                             track.stature < 2 * options_->usual_stature);
    if (track.measurements == 0 || !is_plausible) continue;
    track.clear_frames = stands_alone(track) ? 1 : 0;
    for (const std::size_t i : members) is_used[i] = true;
    tracks_.push_back(std::move(track));
    ++next_id_;
  }

  std::vector<Sighting> rest;
  for (std::size_t i = 0; i < sightings.size(); ++i) {
    if (!is_used[i]) rest.push_back(std::move(sightings[i]));
  }
  return rest;
}

float prominence_of(const Track& track, std::span<const Camera> cameras) {
  const Vec3 middle = 0.5F * (pelvis_of(track.pose) + neck_of(track.pose));
  float sum = 0;
  for (const Sighting& sighting : track.sightings) {
    const Camera& camera = cameras[sighting.view];
    const Vec2 size{static_cast<float>(camera.width), static_cast<float>(camera.height)};
    const Vec2 at = project(camera, middle).value_or(Vec2{});
    const Vec2 aside{2 * at.x / size.x - 1, 2 * at.y / size.y - 1};
    sum +=
        std::sqrt(pixels_of(camera, middle, track.stature) / length(size)) * std::exp(-2 * dot(aside, aside));
  }
  return sum;
}

}  // namespace marey::people
