// A person's shape and first pose from their keypoints. All lengths are in metres.
#pragma once

#include <functional>

#include "engine/body/shape_fit.hpp"
#include "engine/people/track.hpp"

namespace marey::body {

/// What stays the same of a person from frame to frame.
struct PersonModel {
  BodyState shape;
  Markers markers;
};

/// One frame of a person, to fit their shape to.
struct ShapeSample {
  people::Track track;
  std::vector<AimedOutline> outlines{};

  /// For each view, whether its silhouettes show the person; nothing if it does not see enough of them.
  std::vector<std::optional<bool>> are_outlined{};

  /// Sets both, from silhouettes that are aimed at the track with all their rows.
  void take_silhouettes(GreyImage::ConstView aimed, std::span<const Aim> aims);
};

/// A state that `add_aimed_silhouettes` can aim at, before there is a pose.
BodyState aim_at(const people::Track& track);

/// The pose at rest of a body of this shape that fits a track's keypoints.
BodyState pose_from_keypoints(const Body& body, const BodyState& shape, const people::Track& track);

/// For each sample the pose that fits its keypoints, with its rays and its outlines, and all with one shape.
std::vector<Keyframe> first_keyframes(const Body& body, std::span<const ShapeSample> samples,
                                      const KnownMeasures& known, const std::optional<Joints>& joints = {});

struct FittedShape {
  PersonModel model;
  std::vector<BodyState> poses;  ///< Of the samples.
};

/// The way up, going by some poses.
using UpFinder = std::function<Vec3(std::span<const BodyState>)>;

/// There must be a sample. `joints` may be in any axes, since only their distances are used. Outlines are
/// independent unless they are of the network's masks.
FittedShape fit_person(const Body& body, std::span<const ShapeSample> samples, KnownMeasures known,
                       const std::optional<Joints>& joints, bool are_outlines_independent,
                       const UpFinder& find_up);

}  // namespace marey::body
