#include "engine/people/survey.hpp"

#include <map>

#include "engine/geometry/median.hpp"
#include "engine/limits.hpp"

namespace marey::people {
namespace {

/// Sums over the samples in which one person was located.
struct Tally {
  Trail trail;
  float stature = 0, count = 0, prominence = 0, speed = 0;

  void add(const Track& track, double time_s, std::span<const Camera> cameras, bool counts) {
    trail.emplace_back(time_s, pelvis_of(track.pose));
    stature = track.stature;
    if (!counts) return;
    ++count;
    prominence += prominence_of(track, cameras);
    for (int i = 0; i < keypoints::limb_keypoints; ++i)
      speed += std::min(length(track.velocity[i]) / track.stature, 1.0F) / float{keypoints::limb_keypoints};
  }

  /// A subject is prominent, moves, and stays. Staying counts ever less, since a walk through a gait lab
  /// takes two seconds while its staff stand by.
  [[nodiscard]] SurveyedPerson person(double interval_s) const {
    if (count == 0) return {trail, stature, 0};
    const float seconds = count * static_cast<float>(interval_s);
    return {trail, stature,
            prominence / count * (0.2F + std::min(speed / count, 0.4F)) * seconds / (seconds + 2.5F)};
  }
};

/// Of up to four stretches, since a camera may have been knocked on the way.
float worst_median(const std::vector<float>& values) {
  constexpr std::ptrdiff_t min_stretch = 20;
  const std::ptrdiff_t stretches = std::clamp<std::ptrdiff_t>(std::ssize(values) / min_stretch, 1, 4);
  const auto boundary = [&](std::ptrdiff_t i) { return values.begin() + i * std::ssize(values) / stretches; };
  float worst = NAN;
  for (std::ptrdiff_t i = 0; i < stretches && !values.empty(); ++i)
    worst = std::fmax(worst, median({boundary(i), boundary(i + 1)}));
  return worst;
}

}  // namespace

std::span<const Sighting> SurveySamples::at(int view, std::size_t sample, double lag) const {
  const std::int64_t own = static_cast<std::int64_t>(sample) + std::llround(lag);
  return own >= 0 && own < std::ssize(views[view]) ? views[view][own] : std::span<const Sighting>();
}

std::vector<ViewSamples> SurveySamples::poses() const {
  std::vector<ViewSamples> all;
  for (const auto& view : views) {
    ViewSamples& own = all.emplace_back(view.size());
    for (std::size_t k = 0; k < view.size(); ++k)
      std::ranges::transform(view[k], std::back_inserter(own[k]), &Sighting::pose);
  }
  return all;
}

Survey survey_people(const SurveySamples& samples, PeopleOptions options, std::span<const double> lags,
                     Interval wanted) {
  const int views = static_cast<int>(samples.views.size());
  if (options.wanted > 0) options.wanted = max_numbered_people;
  PeopleTracker tracker(std::make_shared<const PeopleOptions>(options));
  std::map<int, Tally> tallies;
  std::vector<int> shown(views), agreed(views);
  std::vector<std::vector<float>> misses(views);
  for (std::size_t k = 0; k < samples.times_s.size(); ++k) {
    std::vector<Sighting> sightings;
    std::vector<float> lateness_s;
    std::vector<int> showing;
    for (int view = 0; view < views; ++view) {
      const std::span<const Sighting> own = samples.at(view, k, lags[view]);
      lateness_s.push_back(static_cast<float>((std::round(lags[view]) - lags[view]) * samples.interval_s));
      if (own.empty()) continue;
      std::ranges::copy(own, std::back_inserter(sightings));
      showing.push_back(view);
    }
    tracker.step(samples.times_s[k], lateness_s, std::move(sightings));

    const bool is_wanted = samples.times_s[k] >= wanted.begin_s && samples.times_s[k] < wanted.end_s;
    std::vector<bool> agrees(views);
    for (const Track& track : tracker.tracks()) {
      if (track.located_s != samples.times_s[k]) continue;
      tallies[track.id].add(track, samples.times_s[k], options.cameras, is_wanted);
      for (const Sighting& sighting : track.sightings) {
        agrees[sighting.view] = true;
        if (is_wanted)
          misses[sighting.view].push_back(median_miss(sighting.rays, track.pose) / track.stature);
      }
    }
    for (const int view : is_wanted ? showing : std::vector<int>()) {
      shown[view] += showing.size() > 1 ? 1 : 0;
      agreed[view] += agrees[view] ? 1 : 0;
    }
  }

  // Rays of different people meet by chance for a sample or two.
  Survey survey;
  const std::size_t min_samples = std::min<std::size_t>(4, (samples.times_s.size() + 1) / 2);
  for (const auto& [id, tally] : tallies) {
    if (tally.trail.size() >= min_samples) survey.people.push_back(tally.person(samples.interval_s));
  }
  std::ranges::stable_sort(survey.people, std::greater(), &SurveyedPerson::prominence);
  for (int view = 0; view < views; ++view) {
    survey.misses.push_back(worst_median(misses[view]));
    const bool is_judged = shown[view] >= static_cast<int>(min_samples) && shown[view] > 0;
    survey.agreements.push_back(is_judged ? static_cast<float>(agreed[view]) / static_cast<float>(shown[view])
                                          : NAN);
  }
  return survey;
}

}  // namespace marey::people
