// What a stretch of footage shows as a whole, from each view's keypoints at evenly spaced times: who the
// people are, and whether the views agree on them.
#pragma once

#include "engine/people/lags.hpp"
#include "engine/people/people_tracker.hpp"

namespace marey::people {

struct SurveySamples {
  /// For each view and each sample, everyone there. A view that ends early has fewer samples.
  std::vector<std::vector<std::vector<Sighting>>> views;
  std::vector<double> times_s;  ///< Of each sample.
  double interval_s;

  /// What a view shows at the moment of a sample. `lag` is in samples.
  [[nodiscard]] std::span<const Sighting> at(int view, std::size_t sample, double lag) const;

  [[nodiscard]] std::vector<ViewSamples> poses() const;
};

struct SurveyedPerson {
  Trail trail;
  float stature;
  float prominence;
};

struct Survey {
  std::vector<SurveyedPerson> people;  ///< The likeliest subject first.

  /// For each view: of the samples in which it shows someone and so does another view, the share in which it
  /// agrees with others on a person. NaN if there are hardly any.
  std::vector<float> agreements;

  /// For each view, the median by which its rays then miss the joints, over the stature, in the worst stretch
  /// of time. NaN if it never agrees.
  std::vector<float> misses;
};

/// A view that agrees less often is of another scene or moment, or is calibrated wrongly.
inline constexpr float min_view_agreement = 0.25F;

struct Interval {
  double begin_s, end_s;
};

/// `lags` are in samples. Only the `wanted` time makes people prominent, and judges the views.
Survey survey_people(const SurveySamples& samples, PeopleOptions options, std::span<const double> lags,
                     Interval wanted);

}  // namespace marey::people
