// Whether the views were given in the order of their cameras.
#pragma once

#include "engine/people/survey.hpp"

namespace marey::people {

/// For each camera its view, if the views agree far better so than in the order given. `lags` are in samples.
std::optional<std::vector<int>> better_order(const SurveySamples& samples, std::span<const Camera> cameras,
                                             std::span<const double> lags);

/// Whether the keypoints of any two views meet in a person for a fair share of the time.
bool do_any_agree(const SurveySamples& samples, std::span<const Camera> cameras,
                  std::span<const double> lags);

}  // namespace marey::people
