// Finding a pose without an earlier one.
#pragma once

#include "engine/body/initial_track.hpp"
#include "engine/body/tracker.hpp"
#include "engine/multiview/coarse_hull.hpp"

namespace marey::body {

/// Runs the tracker's graph with the span cost on single frames, from any state.
class PoseFinder {
 public:
  PoseFinder(const Engine& engine, const multiview::CameraSetup& setup, const ImageSetShape& images,
             const Body& body, std::uint32_t seed);

  /// Rough poses of a body of this shape in the hull: several headings, and either way up unless it is
  /// `upright`. The best comes first.
  std::vector<FittedPose> rough_poses(const Buffer<GreySet>& images, const multiview::CoarseHull& hull,
                                      BodyState shape, bool upright);

  /// Searches one frame repeatedly. `boldness` widens the first search, and halves for each further one.
  FittedPose refine(BodyState state, const Buffer<GreySet>& images, float boldness);

  /// One ordinary step of tracking.
  FittedPose track(const BodyState& state, const Buffer<GreySet>& images);

  /// The first step from a pose whose velocity is not known. It searches more widely, and sets the velocity.
  FittedPose track_from_rest(const BodyState& state, const Buffer<GreySet>& images);

 private:
  struct FrameTracker {
    FrameTracker(const Engine& engine, const multiview::CameraSetup& setup, const ImageSetShape& images,
                 const Body& body, const TrackerOptions& options);
    FittedPose step(const BodyState& state, const Buffer<GreySet>& images);
    FittedPose refine(BodyState state, const Buffer<GreySet>& images, float boldness);

    TrackerValues values;
    std::optional<Pipeline> pipeline;
  };

  Vec3 up_;
  std::uint32_t seed_;
  FrameTracker rough_;
  FrameTracker fine_;
};

}  // namespace marey::body
