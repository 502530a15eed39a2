// How a frame's pose is searched for: the batches of particles, in order.
#pragma once

#include <string>
#include <vector>

#include "cl_kernels/records/body.h"

namespace marey {

class Engine;

enum class Search {
  annealed,      ///< The paper's annealed particle filter.
  crossover,     ///< The same with noise from the particles' own spread, and limbs swapped between them.
  limbs,         ///< Many small batches: the whole body, the trunk, each limb, and a refinement.
  synchronous,   ///< A particle swarm that learns of a new global best once in each iteration.
  asynchronous,  ///< One that moves in waves, each of which knows what the waves before it found.
};

inline bool is_swarm(Search search) { return search >= Search::synchronous; }

/// The estimate is the last batch's weighted mean, not its best.
inline bool estimates_by_mean(Search search) { return search < Search::limbs; }

struct SearchStage {
  std::string name;
  std::vector<Proposal> layers;
  float survival;
};

using SearchPlan = std::vector<SearchStage>;

/// Whether the engine is better at a few large batches than at many small ones.
bool suits_large_batches(const Engine& engine);

/// The budget that a search takes when it is given none.
int usual_particles(Search search);
int usual_layers(Search search);

/// For `Search::limbs`, `particles` and `layers` are those of the whole-body stage; the others follow.
SearchPlan plan_search(Search search, int particles, int layers, int dofs);

/// One wave of a swarm: how it is scattered, and how it then moves in each iteration but the first.
struct SwarmWave {
  Proposal scatter;
  std::vector<SwarmStep> moves;
};

std::vector<SwarmWave> plan_swarm(Search search, int particles, int iterations);

}  // namespace marey
