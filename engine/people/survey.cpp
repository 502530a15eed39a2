#include "engine/people/survey.hpp"

#include <map>

namespace marey::people {
namespace {

/// Sums over the samples in which one person was located.
struct Tally {
  Trail trail;
  float stature = 0, prominence = 0, speed = 0;

  void add(const Track& track, double time_s, std::span<const Camera> cameras) {
    trail.emplace_back(time_s, pelvis_of(track.pose));
    stature = track.stature;
    prominence += prominence_of(track, cameras);
    for (int i = 0; i < keypoints::limb_keypoints; ++i)
      speed += std::min(length(track.velocity[i]) / track.stature, 1.0F) / float{keypoints::limb_keypoints};
  }

  /// A subject is prominent, moves, and stays for a second or more.
  [[nodiscard]] SurveyedPerson person(double interval_s) const {
    const auto count = static_cast<float>(trail.size());
    const float duration = std::min(count * static_cast<float>(interval_s), 1.5F);
    return {trail, stature, prominence / count * (0.2F + std::min(speed / count, 0.4F)) * duration};
  }
};

Survey survey_as_given(const SurveySamples& samples, PeopleOptions options, std::span<const double> lags) {
  const int views = static_cast<int>(samples.views.size());
  options.wanted = 0;
  PeopleTracker tracker(std::make_shared<const PeopleOptions>(options));
  std::map<int, Tally> tallies;
  std::vector<int> shown(views), agreed(views);
  for (std::size_t k = 0; k < samples.times_s.size(); ++k) {
    std::vector<Sighting> sightings;
    std::vector<float> lateness_s;
    std::vector<int> showing;
    for (int view = 0; view < views; ++view) {
      const std::int64_t own = static_cast<std::int64_t>(k) + std::llround(lags[view]);
      lateness_s.push_back(static_cast<float>((std::round(lags[view]) - lags[view]) * samples.interval_s));
      if (own < 0 || own >= std::ssize(samples.views[view]) || samples.views[view][own].empty()) continue;
      std::ranges::copy(samples.views[view][own], std::back_inserter(sightings));
      showing.push_back(view);
    }
    tracker.step(samples.times_s[k], lateness_s, std::move(sightings));

    std::vector<bool> agrees(views);
    for (const Track& track : tracker.tracks()) {
      if (track.located_s != samples.times_s[k]) continue;
      tallies[track.id].add(track, samples.times_s[k], options.cameras);
      for (const Sighting& sighting : track.sightings) agrees[sighting.view] = true;
    }
    for (const int view : showing) {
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
    const bool is_judged = shown[view] >= static_cast<int>(min_samples) && shown[view] > 0;
    survey.agreements.push_back(is_judged ? static_cast<float>(agreed[view]) / static_cast<float>(shown[view])
                                          : NAN);
  }
  return survey;
}

}  // namespace

std::vector<ViewSamples> SurveySamples::poses() const {
  std::vector<ViewSamples> all;
  for (const auto& view : views) {
    ViewSamples& own = all.emplace_back(view.size());
    for (std::size_t k = 0; k < view.size(); ++k)
      std::ranges::transform(view[k], std::back_inserter(own[k]), &Sighting::pose);
  }
  return all;
}

Survey survey_people(const SurveySamples& samples, const PeopleOptions& options,
                     std::span<const double> lags) {
  Survey survey = survey_as_given(samples, options, lags);

  // Try the views that agree least in each other's place. Two that are swapped may still agree with each
  // other.
  std::vector<int> suspects;
  for (int view = 0; view < std::ssize(survey.agreements); ++view) {
    if (survey.agreements[view] < 0.5F) suspects.push_back(view);
  }
  const auto score_of = [](const Survey& one) {
    float sum = 0;
    for (const float share : one.agreements) sum += std::isnan(share) ? 0 : share;
    return sum;
  };
  constexpr int max_tries = 12;
  float best = score_of(survey) + 0.8F;
  for (int tries = 0; const int a : suspects) {
    for (int b = 0; b < std::ssize(options.cameras) && tries < max_tries; ++b) {
      const bool is_suspect = std::ranges::count(suspects, b) > 0;
      if (is_suspect ? b <= a : suspects.size() > 1) continue;
      ++tries;
      PeopleOptions other = options;
      std::swap(other.cameras[a], other.cameras[b]);
      const Survey tried = survey_as_given(samples, other, lags);
      if (score_of(tried) <= best || std::min(tried.agreements[a], tried.agreements[b]) < 0.5F) continue;
      best = score_of(tried);
      survey.swapped = std::minmax(a, b);
    }
  }
  return survey;
}

}  // namespace marey::people
