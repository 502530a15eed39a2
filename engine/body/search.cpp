#include "engine/body/search.hpp"

#include <algorithm>
#include <cmath>

namespace marey::body {
namespace {

constexpr uint whole_body = (1U << limb_count) - 1;

float cooled(int layer) { return std::pow(0.85F, static_cast<float>(layer)); }

struct Annealing {
  ProposalKind start;
  uint limbs;
  int count;
  int layers;
  float noise;  ///< Of the first layer.
};

/// Scatters particles, then anneals them with noise drawn from their own differences.
std::vector<Proposal> crossover_layers(Annealing a) {
  std::vector<Proposal> layers{
      {.kind = a.start, .count = a.count, .limbs = a.limbs, .noise = a.noise, .clamps = 1}};
  for (int layer = 1; layer < a.layers; ++layer) {
    layers.push_back({.kind = around_survivors,
                      .count = a.count,
                      .limbs = a.limbs,
                      .noise = 0.15F * cooled(layer),
                      .difference = 0.38F,
                      .crosses = a.limbs == whole_body ? 1 : 0,
                      .clamps = 1});
  }
  return layers;
}

/// Reseeds from layer `first` on, except in the last `settling` layers, which refine what reseeding found.
std::vector<Proposal> with_reseeding(std::vector<Proposal> layers, float share, int first, int settling) {
  for (int layer = first; layer < std::ssize(layers) - settling; ++layer) layers[layer].reseeding = share;
  return layers;
}

SearchPlan annealed(int particles, int layers) {
  SearchStage stage{"anneal", {}, 0.1F};
  for (int layer = 0; layer < layers; ++layer) {
    stage.layers.push_back({.kind = layer == 0 ? around_prediction : around_survivors,
                            .count = particles,
                            .limbs = whole_body,
                            .noise = 0.7F * cooled(layer)});
  }
  return {stage};
}

/// A better limb shows in the cost only once the rest of the body has converged, so reseeding starts late.
SearchPlan crossover(int particles, int layers) {
  return {
      {"anneal",
       with_reseeding(crossover_layers({around_prediction, whole_body, particles, layers, 1.1F}), 0.2F, 3, 2),
       0.05F}};
}

/// While the trunk moves, the mean of the survivors is a better pose than the best of them.
SearchPlan limb_by_limb(int particles, int layers, int dofs) {
  constexpr float survival = 0.15F;
  const int few = std::max(particles / 6, 8);
  const int half = (layers + 1) / 2;
  SearchPlan plan{
      {"body", crossover_layers({around_prediction, whole_body, particles, layers, 0.5F}), survival},
      {"trunk", crossover_layers({around_mean, 1U << limb_trunk, 3 * few, half, 0.3F}), survival},
      {"head", crossover_layers({around_mean, 1U << limb_head, few, 2, 0.7F}), survival}};
  for (const int limb : {limb_left_leg, limb_right_leg, limb_left_arm, limb_right_arm}) {
    // An arm has a wider range than a leg.
    const int count = (limb < limb_left_leg ? 4 : 2) * few;
    const auto annealing = crossover_layers({around_best, 1U << limb, count, half + 2, 1});
    plan.push_back({"limb", with_reseeding(annealing, 0.7F, 0, 3), survival});
  }
  for (const float step : {0.2F, 0.14F}) {
    plan.push_back(
        {"refine",
         {{.kind = probe_steps, .count = 2 * dofs + 1, .limbs = whole_body, .noise = step, .clamps = 1},
          {.kind = newton_steps, .count = 8, .limbs = whole_body, .noise = step, .clamps = 1}},
         survival});
  }
  return plan;
}

}  // namespace

bool suits_large_batches(const Engine& engine) {
  return engine.device() && engine.device()->type == DeviceType::gpu &&
         engine.options().placement != Placement::host;
}

int usual_particles(BodySearch search) {
  return search == BodySearch::annealed ? 200 : search == BodySearch::limbs ? 192 : 2000;
}

int usual_layers(BodySearch search) { return search == BodySearch::limbs ? 8 : is_swarm(search) ? 20 : 10; }

SearchPlan plan_search(BodySearch search, int particles, int layers, int dofs) {
  SearchPlan plan = search == BodySearch::annealed ? annealed(particles, layers)
                    : search == BodySearch::limbs  ? limb_by_limb(particles, layers, dofs)
                                                   : crossover(particles, layers);
  uint salt = 0;
  for (SearchStage& stage : plan) {
    for (Proposal& layer : stage.layers) layer.salt = salt++;
  }
  return plan;
}

std::vector<SwarmWave> plan_swarm(BodySearch search, int particles, int iterations) {
  const int count = search == BodySearch::asynchronous ? std::clamp(particles / 16, 1, 4) : 1;
  std::vector<SwarmWave> waves;
  uint salt = 0;
  for (int i = 0; i < count; ++i) {
    SwarmWave& wave = waves.emplace_back();
    wave.scatter = {.kind = around_prediction,
                    .count = (particles + i) / count,
                    .limbs = whole_body,
                    .noise = 1,
                    .clamps = 1,
                    .salt = salt++};
    // The swarm has only a few moves to converge in, so its inertia falls.
    for (int move = 1; move < iterations; ++move) {
      const float done = static_cast<float>(move) / static_cast<float>(iterations);
      wave.moves.push_back({std::lerp(0.6F, 0.2F, done), 1.5F, 1.5F, move > 1 ? 1 : 0, salt++});
    }
  }
  return waves;
}

}  // namespace marey::body
