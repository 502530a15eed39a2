// Finding a pose in one frame with no earlier pose to go on.
#pragma once

#include "engine/body/sighting.hpp"
#include "engine/body/tracker.hpp"
#include "scheduler/engine.hpp"

namespace marey {

struct FittedPose {
  BodyState state;
  float mismatch;
};

/// Below this overlap with its silhouettes, a body is not on the subject.
inline constexpr float least_overlap = 0.5F;

/// Runs the tracker's own graph, with the span cost, one frame at a time and from states that it makes up.
class PoseFinder {
 public:
  PoseFinder(const Engine& engine, const Studio& studio, const Body& body, Search search, std::uint32_t seed);

  /// The best pose, and the best that faces the other way: one frame seldom tells front from back for
  /// sure. Without a `known` shape, each comes with a shape fitted to this frame.
  std::vector<FittedPose> find(const Buffer<GreySet>& images, const Sighting& sighting,
                               const BodyState* known = nullptr);

  /// One ordinary step of tracking.
  FittedPose follow(const BodyState& state, const Buffer<GreySet>& images);

 private:
  FittedPose settle(BodyState state, const Buffer<GreySet>& images, float boldness);

  const Engine& engine_;
  const Studio& studio_;
  const Body& body_;
  std::uint32_t seed_;
  Graph graph_;
  TrackerValues values_;
  Pipeline pipeline_;
};

}  // namespace marey
