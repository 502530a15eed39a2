// The graph that follows a body from one frame to the next.
#pragma once

#include "engine/body/body.hpp"
#include "engine/body/search.hpp"
#include "engine/ops/batch.hpp"
#include "engine/studio/studio.hpp"
#include "marey/engine.hpp"
#include "marey/graph.hpp"
#include "marey/pyramid.hpp"

namespace marey {

enum class Likelihood {
  spans,  ///< Two-way overlap with the silhouettes, and for capsules in colour views the arms' edges.
  paper,  ///< Sampled points against the silhouettes and against edges.
};

struct TrackerOptions {
  Likelihood likelihood = Likelihood::spans;
  Search search = Search::crossover;
  int particles = usual_particles(search);
  int layers = usual_layers(search);
  int rows = 80;  ///< Of each aimed view, for the span cost: one every 33 mm of an adult.
};

struct TrackerValues {
  Value<Record<BodyState>> state;  ///< To be set before the first frame.
  Value<Record<BodyState>> found;  ///< This frame's pose, which is the next frame's state.
  Value<Array<FitCounts>> counts;  ///< How that pose covers the silhouettes, whichever likelihood found it.
  Value<Array<DrawnPart>> drawn;   ///< Its parts in the silhouettes.

  Value<GreyImage> aimed;                 ///< The silhouettes as particles are scored against them.
  std::optional<Value<GreyImage>> edges;  ///< For the paper's likelihood.
  Value<Batch> first_spheres;             ///< Of the whole body's first layer of particles.
  Value<Batch> last_spheres;              ///< And of its last.
};

/// `studio` is in metres. Greys are read only by the paper's likelihood, and only if it has grey cameras.
TrackerValues add_body_tracker(Graph& graph, const ViewValues& views, const Studio& studio, const Body& body,
                               const TrackerOptions& options);

/// The `counts` and the `drawn` parts of a pose that is given. It adds two inputs: the state, and its pose as
/// a batch of one.
std::pair<Value<Array<FitCounts>>, Value<Array<DrawnPart>>> add_pose_check(Graph& graph,
                                                                           const ViewValues& views,
                                                                           const Studio& studio,
                                                                           const Body& body, int rows);

/// Those two inputs.
std::pair<Buffer<Record<BodyState>>, Buffer<Batch>> pose_check_inputs(const Engine& engine, const Body& body,
                                                                      const BodyState& state);

}  // namespace marey
