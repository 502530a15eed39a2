// A first pass over the footage, at some 15 frames a second and with each view on its own. It finds the lags,
// checks the views against each other, and says who the subject is.
#pragma once

#include "engine/people/survey.hpp"
#include "jobs/capture/capture.hpp"
#include "jobs/capture/keypoint_source.hpp"

namespace marey::capture {

inline constexpr double max_lag_s = 10.5;

/// Frames by which a given lag must differ from the one that is found to count as wrong.
inline constexpr double min_lag_error = 1.5;

struct FootageSurvey {
  people::PeopleOptions options;  ///< For the tracker, with the people that were found.
  bool are_lags_given;            ///< Then `lags` are what the given ones are off by.
  double interval_s;
  std::size_t samples = 0;
  bool is_whole = false;  ///< It has reached the footage's end.

  people::Survey found{};
  std::vector<people::Lag> lags{};                 ///< In frames; none for a single frame or view.
  std::vector<int> empty_views{};                  ///< That show nobody.
  std::optional<std::vector<int>> better_order{};  ///< For each camera its view, if they are out of order.
  bool is_at_odds = false;                         ///< The views show people, but agree on none.

  /// Whether the detector follows someone steadily. It does not for a puppet, or in the dark.
  [[nodiscard]] bool has_steady_person() const;

  /// By how many frames the given lags are off, unless three views are in step, which then outvote the rest.
  [[nodiscard]] double lag_error() const;
};

FootageSurvey survey_footage(const Engine& engine, const io::Footage& footage, const KeypointSource& source,
                             io::FrameRange range, const body::Body& body, const CaptureOptions& options,
                             CaptureListener& listener);

/// Gives the footage its lags, and warns of what is in doubt. Throws ViewsDisagree if the views show people,
/// but agree on none or are in the wrong order.
void adopt_survey(const FootageSurvey& survey, io::Footage& footage, CaptureListener& listener);

}  // namespace marey::capture
