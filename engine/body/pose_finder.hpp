// Finding a pose with no earlier pose to go on.
#pragma once

#include "engine/body/fit.hpp"
#include "engine/body/tracker.hpp"
#include "engine/studio/sighting.hpp"
#include "marey/engine.hpp"

namespace marey {

struct FittedPose {
  BodyState state;
  Fit fit;
};

/// Runs the tracker's own graph, with the span cost, one frame at a time and from states that it makes up.
class PoseFinder {
 public:
  PoseFinder(const Engine& engine, const Studio& studio, const ImageSetShape& images, const Body& body,
             std::uint32_t seed);

  /// Rough poses of a body of this shape in the hull: several headings, and either way up unless it is
  /// `upright`. The best comes first.
  std::vector<FittedPose> sketch(const Buffer<GreySet>& images, const Sighting& sighting, BodyState shape,
                                 bool upright);

  /// Searches one frame again and again, each time half as boldly.
  FittedPose settle(BodyState state, const Buffer<GreySet>& images, float boldness);

  /// One ordinary step of tracking.
  FittedPose follow(const BodyState& state, const Buffer<GreySet>& images);

  /// The first step from a pose whose velocity is not known.
  FittedPose set_off(const BodyState& state, const Buffer<GreySet>& images);

 private:
  struct Stepper {
    Stepper(const Engine& engine, const Studio& studio, const ImageSetShape& images, const Body& body,
            const TrackerOptions& options);
    FittedPose step(const BodyState& state, const Buffer<GreySet>& images);
    FittedPose settle(BodyState state, const Buffer<GreySet>& images, float boldness);

    TrackerValues values;
    std::optional<Pipeline> pipeline;
  };

  Vec3 up_;
  std::uint32_t seed_;
  Stepper rough_;
  Stepper fine_;
};

}  // namespace marey
