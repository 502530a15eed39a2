// The graph that follows a body from one frame to the next.
#pragma once

#include "cl_kernels/records/person_cues.h"
#include "engine/body/body.hpp"
#include "engine/body/search.hpp"
#include "engine/multiview/camera_setup.hpp"
#include "engine/ops/batch.hpp"

namespace marey::body {

/// What particles are scored on, as far as the inputs allow.
struct CueChoice {
  bool keypoints = true;
  bool silhouettes = true;
  bool edges = true;
};

struct TrackerOptions {
  BodyCost cost = BodyCost::spans;
  BodySearch search = BodySearch::crossover;
  int particles = usual_particles(search);
  int layers = usual_layers(search);
  int rows = 80;  ///< Of each aimed view, for the span cost: one every 33 mm of an adult.
  CueChoice cues{};

  [[nodiscard]] bool uses_greys() const { return cost == BodyCost::paper; }
  [[nodiscard]] int aimed_rows() const { return cost == BodyCost::paper ? aimed_side : rows; }
};

/// One pose against a frame's silhouettes.
struct FitValues {
  bool has_counts = true;          ///< False without silhouettes.
  Value<Array<FitCounts>> counts;  ///< For `Fit`. They do not depend on the cues.
  Value<Array<DrawnPart>> drawn;   ///< The pose's parts in each view.
};

struct TrackerValues : FitValues {
  Value<Record<BodyState>> state;  ///< To be set before the first frame.
  Value<Record<BodyState>> found;  ///< This frame's pose, which is the next frame's state.

  Value<GreyImage> aimed;                 ///< The silhouettes as particles are scored against them.
  std::optional<Value<GreyImage>> edges;  ///< Distances to edges, for the paper's cost.
  Value<Batch> first_spheres;             ///< Of the first layer of particles.
  Value<Batch> last_spheres;              ///< Of the last layer that moves the whole body.
};

/// What a keypoint detector has found of the person, in each frame.
struct PersonValues {
  Value<Record<PersonCues>> cues;
  std::optional<Value<GreyImage>> masks{};  ///< For footage without silhouettes of its own.
};

/// The silhouettes in `rows` rows of virtual cameras that look at the person, and those cameras.
std::pair<Value<GreyImage>, Value<Array<Aim>>> add_aimed_silhouettes(
    Graph& graph, const multiview::ViewValues& views, const multiview::CameraSetup& setup,
    const Value<Record<BodyState>>& state, int rows, const std::optional<PersonValues>& person);

/// `setup` is in metres. The paper's cost takes its edges from the grey views if `setup` has cameras for
/// them, and else from the silhouettes.
TrackerValues add_body_tracker(Graph& graph, const multiview::ViewValues& views,
                               const multiview::CameraSetup& setup, const Body& body,
                               const TrackerOptions& options, const std::optional<PersonValues>& person = {});

/// Measures the fit of a given pose. It adds two graph inputs, which `pose_check_inputs` makes.
FitValues add_pose_check(Graph& graph, const Value<GreySet>& silhouettes, const multiview::CameraSetup& setup,
                         const Body& body, int rows);

/// The state, and its pose as a batch of one.
std::pair<Buffer<Record<BodyState>>, Buffer<Batch>> pose_check_inputs(const Engine& engine, const Body& body,
                                                                      const BodyState& state);

}  // namespace marey::body
