// A rig from one person who moves about in it.
#pragma once

#include "engine/calibrate/person_views.hpp"

namespace marey::calibration {

/// Standard deviations, from fits that each leave out a stretch of time or a kind of joint.
struct PersonRigDeviations {
  double distances = 0;  ///< Between cameras: the worst, as a share of itself.
  double up = 0;         ///< In radians.
  double focal = 0;      ///< The worst, as a share of itself.
  double lag = 0;        ///< The worst, in samples.
};

struct PersonRig {
  std::vector<PersonCamera> cameras;  ///< z is up and the floor at 0. The unit is the person's stature.
  std::vector<double> misses;         ///< As `PersonAdjustment::misses`.
  int moments;
  PersonRigDeviations deviations;
  std::vector<std::pair<double, cv::Vec3d>> path;  ///< Of the pelvis, by the first camera's samples.
};

/// Lags may be up to `max_lag` samples. Throws if the person moves too little, if the views do not agree, or
/// if the result is too uncertain to be of use. `between_steps` may throw, to stop.
PersonRig fit_rig_to_person(std::vector<PersonCamera> cameras, int max_lag,
                            const std::function<void()>& between_steps);

}  // namespace marey::calibration
