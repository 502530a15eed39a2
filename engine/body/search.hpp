// How a frame's pose is searched for: the batches of particles, in order.
#pragma once

#include <string>
#include <vector>

#include "cl_kernels/records/body.h"

namespace marey {

class Engine;

enum class Search {
  annealed,   ///< The paper's annealed particle filter.
  crossover,  ///< The same with noise from the particles' own spread, and limbs swapped between them.
  limbs,      ///< Many small batches: the whole body, the trunk, each limb, and a refinement.
};

struct SearchStage {
  std::string name;
  std::vector<Proposal> layers;
  float survival;
};

struct SearchPlan {
  std::vector<SearchStage> stages;
  bool averages;  ///< The estimate is the last batch's weighted mean, not its best.
};

/// Whether the engine is better at a few large batches than at many small ones.
bool suits_large_batches(const Engine& engine);

/// The budget that a search takes when it is given none.
int usual_particles(Search search);
int usual_layers(Search search);

/// For `Search::limbs`, `particles` and `layers` are those of the whole-body stage; the others follow.
SearchPlan plan_search(Search search, int particles, int layers, int dofs);

}  // namespace marey
