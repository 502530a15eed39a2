// A rig from one person who moves about in it.
#pragma once

#include "engine/calibrate/person_adjustment.hpp"

namespace marey::calibration {

/// Standard deviations, from fits that each leave out a stretch of time or a kind of joint.
struct PersonRigDeviations {
  double distances = 0;  ///< Between cameras: the worst, as a share of itself.
  double up = 0;         ///< In radians.
  double focal = 0;      ///< The worst, as a share of itself.
  double lag = 0;        ///< The worst, in samples.
};

/// Lags may be up to `max_lag` samples. Throws if the person moves too little, or if the views do not agree.
/// `between_steps` may throw, to stop.
PersonAdjustment fit_rig_to_person(std::vector<PersonCamera> cameras, int max_lag,
                                   const std::function<void()>& between_steps);

/// Throws if the rig is too uncertain to be of use.
PersonRigDeviations deviations_of(PersonAdjustment whole);

}  // namespace marey::calibration
