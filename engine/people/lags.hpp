// The cameras' lags, from people's keypoints. Two rays to one joint lie in a plane with both cameras only if
// they were taken at the same moment.
#pragma once

#include "engine/people/triangulation.hpp"

namespace marey::people {

/// Everyone whom one view shows, at evenly spaced times.
using ViewSamples = std::vector<std::vector<Pose2D>>;

struct Lag {
  enum class Finding {
    found,
    no_match,   ///< At no lag does the view agree with the others on somebody.
    too_still,  ///< It agrees at many lags alike.
    repeats,    ///< It agrees at several distinct lags alike.
  };
  Finding finding = Finding::no_match;
  double offset = 0;  ///< By which the view shows a moment later than the first; 0 unless found.
};

/// A lag for each view in samples, of up to `max_samples` either way.
std::vector<Lag> find_lags(std::span<const ViewSamples> views, std::span<const Camera> cameras,
                           int max_samples);

}  // namespace marey::people
