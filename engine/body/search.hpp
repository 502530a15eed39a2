// How a frame's pose is searched for: the batches of particles, in order.
#pragma once

#include <string>
#include <vector>

#include "cl_kernels/records/body.h"
#include "marey/body.hpp"

namespace marey::body {

inline bool is_swarm(BodySearch search) { return search >= BodySearch::synchronous; }

/// The estimate is the last batch's weighted mean, not its best.
inline bool estimates_by_mean(BodySearch search) { return search < BodySearch::limbs; }

struct SearchStage {
  std::string name;
  std::vector<Proposal> layers;
  float survival;  ///< The share of particles that resampling keeps.
};

using SearchPlan = std::vector<SearchStage>;

/// True on a GPU, where a few large batches are faster than many small ones.
bool suits_large_batches(const Engine& engine);

/// The defaults of each search.
int usual_particles(BodySearch search);
int usual_layers(BodySearch search);

/// For `BodySearch::limbs`, `particles` and `layers` are those of the whole-body stage; the other stages
/// scale with them.
SearchPlan plan_search(BodySearch search, int particles, int layers, int dofs);

/// One wave of a swarm: how it is scattered, and how it then moves in each iteration but the first.
struct SwarmWave {
  Proposal scatter;
  std::vector<SwarmStep> moves;
};

std::vector<SwarmWave> plan_swarm(BodySearch search, int particles, int iterations);

}  // namespace marey::body
