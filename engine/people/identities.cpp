// The part of `PeopleTracker` that says who a track is: who is lost, who has come back, and who is wanted.
#include "engine/limits.hpp"
#include "engine/people/people_tracker.hpp"

namespace marey::people {
namespace {

/// Seconds for which a track goes on with no view, and with too few to tell its place.
constexpr double max_unseen_s = 0.4;
constexpr double max_unlocated_s = 1;

/// The same for someone who is wanted. After longer, the old pose would mislead on left and right and on
/// where to crop, so they are better found anew and recognised.
constexpr double max_wanted_unseen_s = 0.1;

/// Seconds within which a new track must be confirmed.
constexpr double max_unconfirmed_s = 0.4;

/// Seconds that a track must last to count as a person, where no survey vouches for it.
constexpr double min_age_s = 0.2;

/// `Appearance::distance_to`: one person's clothes differ by less in other light, and most people's by more.
constexpr float max_appearance_distance = 0.13F;

/// Statures a second, at which someone may have moved while they were not seen.
constexpr float brisk_walk = 1.2F;

/// Of the absent people without a number, only the latest are remembered.
constexpr std::size_t max_absent_strangers = 16;

/// The id of a track whose identity another has taken over, until it is erased.
constexpr int superseded = 0;

float distance_between(const Track& a, const Track& b) {
  return 0.5F * (length(pelvis_of(a.pose) - pelvis_of(b.pose)) + length(neck_of(a.pose) - neck_of(b.pose))) /
         a.stature;
}

/// Over the stature; infinite if the trail has no point near that time.
float distance_from(const Trail& trail, const Track& track, double time_s) {
  float least = INFINITY;
  for (auto point = std::ranges::lower_bound(trail, time_s - 0.3, {}, &Trail::value_type::first);
       point != trail.end() && point->first <= time_s + 0.3; ++point)
    least = std::min(least, length(point->second - pelvis_of(track.pose)) / track.stature +
                                0.3F * static_cast<float>(std::abs(point->first - time_s)));
  return least;
}

}  // namespace

void PeopleTracker::end_frame() {
  retire_lost();
  for (Track& track : tracks_) {
    if (track.number == 0 && time_s_ - track.born_s <= max_unlocated_s && track.located_s == time_s_)
      recognise(track);
  }
  std::erase_if(tracks_, [](const Track& track) { return track.id == superseded; });
  give_numbers();
}

void PeopleTracker::retire_lost() {
  // Of two tracks on one person, the one that has come over from elsewhere goes, or else the younger.
  const auto standing = [](const Track& track) {
    return std::tuple(track.measurements > 10, track.number > 0, track.sightings.size(), -track.id);
  };
  const auto is_lost = [&](const Track& track) {
    return (!track.is_confirmed() && time_s_ - track.born_s > max_unconfirmed_s) ||
           time_s_ - track.seen_s > (track.number > 0 ? max_wanted_unseen_s : max_unseen_s) ||
           time_s_ - track.located_s > max_unlocated_s ||
           std::ranges::any_of(tracks_, [&](const Track& other) {
             return other.located_s == time_s_ && track.located_s == time_s_ &&
                    distance_between(track, other) < 0.06F && standing(track) < standing(other);
           });
  };
  std::vector<Track> kept;
  for (const Track& track : tracks_) {
    if (!is_lost(track)) {
      kept.push_back(track);
    } else if (track.is_confirmed()) {
      absent_.push_back(track);
      absent_.back().sightings.clear();
    }
  }
  tracks_ = std::move(kept);
  if (std::ranges::count(absent_, 0, &Track::number) > std::ptrdiff_t{max_absent_strangers})
    absent_.erase(std::ranges::find(absent_, 0, &Track::number));
}

/// A young track takes over the identity of the likeliest person who was lost before it began. Clothes tell
/// most; without pictures, only size and place do.
void PeopleTracker::recognise(Track& track) {
  const auto unlikeness = [&](const Track& earlier) -> float {
    if (earlier.id >= track.id || earlier.id == superseded || earlier.located_s >= track.born_s)
      return INFINITY;
    const auto away_s = static_cast<float>(track.born_s - earlier.located_s);
    const float size = std::abs(std::log(track.stature / earlier.stature)) / 0.18F;
    const float place = distance_between(track, earlier) / (0.3F + brisk_walk * away_s);
    if (const auto colours = track.appearance.distance_to(earlier.appearance))
      return std::max(size, *colours / max_appearance_distance) + 0.2F * std::min(place, 1.0F);

    // Someone who is wanted has likely come back. In a crowd, it is likelier that someone else has come in.
    const bool is_awaited = earlier.number > 0 && (options_->wanted > 0 || last_number_ <= 2);
    return is_awaited || away_s < 2 ? std::max(size, place) : INFINITY;
  };
  Track* best = nullptr;
  float least = 1.2F;
  for (std::vector<Track>* list : {&absent_, &tracks_}) {
    for (Track& earlier : *list) {
      if (const float value = unlikeness(earlier); value < least) {
        least = value;
        best = &earlier;
      }
    }
  }
  if (best == nullptr) return;
  track.id = std::exchange(best->id, superseded);
  track.number = best->number;
  track.clear_frames = best->clear_frames;
  track.born_s = best->born_s;
  std::erase_if(absent_, [](const Track& one) { return one.id == superseded; });
}

bool PeopleTracker::is_number_taken(int number) const {
  return std::ranges::count(tracks_, number, &Track::number) > 0;
}

void PeopleTracker::give_numbers() {
  const PeopleOptions& options = *options_;
  const int limit = options.wanted > 0 ? options.wanted : max_numbered_people;
  const int surveyed = std::min(static_cast<int>(options.surveyed.size()), limit);
  last_number_ = std::max(last_number_, surveyed);
  std::vector<Track*> waiting;
  for (Track& track : tracks_) {
    if (track.number == 0 && track.located_s == time_s_) waiting.push_back(&track);
  }
  std::ranges::stable_sort(waiting, std::greater(),
                           [&](const Track* track) { return prominence_of(*track, options.cameras); });

  for (Track* track : waiting) {
    // The survey has seen more of everyone, so its order holds where it reaches.
    const auto distance = [&](const Trail& trail) { return distance_from(trail, *track, time_s_); };
    const auto nearest = std::ranges::min_element(options.surveyed, {}, distance);
    const int number = static_cast<int>(nearest - options.surveyed.begin()) + 1;
    if (nearest != options.surveyed.end() && distance(*nearest) < 0.2F) {
      if (number > surveyed || is_number_taken(number)) continue;
      track->number = number;
      std::erase_if(absent_, [&](const Track& one) { return one.number == number; });
    } else if (last_number_ < limit &&
               (last_number_ == 0 || (track->is_confirmed() && time_s_ - track->born_s >= min_age_s))) {
      track->number = ++last_number_;
    }
  }
}

float PeopleTracker::usual_stature() const {
  for (const std::vector<Track>* list : {&tracks_, &absent_}) {
    for (const Track& track : *list) {
      if (track.number > 0 && track.located_s < time_s_) return track.stature;
    }
  }
  return options_->usual_stature;
}

bool PeopleTracker::has_just_lost_someone() const {
  return std::ranges::any_of(absent_,
                             [&](const Track& one) { return one.number > 0 && time_s_ - one.seen_s < 2; });
}

bool PeopleTracker::misses_someone() const {
  const auto is_seen = [&](const Track& track) { return track.number > 0 && track.located_s == time_s_; };
  const auto is_about = [&](const Trail& trail) {
    return time_s_ > trail.front().first - 0.1 && time_s_ < trail.back().first;
  };
  const auto wanted =
      std::span(options_->surveyed).first(std::min<std::size_t>(last_number_, options_->surveyed.size()));
  return std::ranges::count_if(tracks_, is_seen) <
         std::max<std::ptrdiff_t>(std::ranges::count_if(wanted, is_about), 1);
}

}  // namespace marey::people
