// Cues: the kinds of evidence that a particle is scored on. Its cost is the sum of their terms.
#pragma once

#include <functional>

#include "cl_kernels/records/person_cues.h"
#include "engine/body/body.hpp"
#include "engine/multiview/camera_setup.hpp"
#include "engine/ops/batch.hpp"

namespace marey::body {

/// What every cue may read in a frame.
struct CueInputs {
  Graph& graph;
  BodyKind kind;
  Value<Record<BodyModel>> model;
  Value<Array<Camera>> cameras;
  Value<Array<Aim>> aims{};        ///< The virtual cameras that are aimed at the person.
  Value<GreyImage> silhouettes{};  ///< As those cameras see them, one below the other.
};

/// One batch of particles.
struct Particles {
  Value<Batch> poses;
  Value<Batch> spheres;                 ///< The ends of their parts, in the world.
  std::optional<Value<Batch>> cones{};  ///< Their parts in the aimed views, once a cue has needed that.
};

/// Adds the tasks that score a batch. Returns `costs` plus the cue's own term.
using Cue = std::function<Value<Batch>(Particles& particles, const Value<Batch>& costs)>;

// Each of these adds the tasks that its cue needs once a frame.

/// The area in which the body and the silhouettes differ.
Cue add_overlap_cue(const CueInputs& inputs);

/// Colour edges along an arm in front of the trunk, which silhouettes do not show. For capsules only.
Cue add_arm_edge_cue(const CueInputs& inputs, const Value<ColourSet>& colours,
                     const Value<Array<Camera>>& cameras);

/// How far the body's markers lie from the rays of a detector's keypoints.
Cue add_keypoint_cue(const CueInputs& inputs, const Value<Record<BodyState>>& state,
                     const Value<Record<PersonCues>>& person);

/// The paper's two cues: points inside the body against the silhouettes, and points on its outline against
/// a map of the distance to the nearest edge.
Cue add_sampled_silhouette_cue(const CueInputs& inputs);
Cue add_sampled_edge_cue(const CueInputs& inputs, const Value<GreyImage>& edge_distances);

}  // namespace marey::body
