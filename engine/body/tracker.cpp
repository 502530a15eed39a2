#include "engine/body/tracker.hpp"

#include "engine/body/cues.hpp"
#include "engine/ops/body_costs.hpp"
#include "engine/ops/body_cues.hpp"
#include "engine/ops/particles.hpp"
#include "engine/ops/person_cues.hpp"
#include "engine/ops/swarm.hpp"

namespace marey::body {
namespace {

/// The paper's prior nearly forbids limbs that intersect. With the span cost, the prior only decides what the
/// silhouettes do not: a stronger pull to the prediction would stop a lost limb from recovering.
constexpr PosePrior paper_prior{.per_contact = 200, .per_jump = 0, .per_strain = 0.01F};
constexpr PosePrior span_prior{.per_contact = 10, .per_jump = 2e-5F, .per_strain = 0.03F};

/// Keypoints show the twists that silhouettes leave to the prior.
constexpr PosePrior keypoint_prior{.per_contact = 10, .per_jump = 2e-5F, .per_strain = 0.015F};

/// A scored batch of particles.
struct Population {
  Value<Batch> poses;
  Value<Batch> costs;
  Value<ops::Survivors> survivors;
};

Value<Array<Camera>> add_cameras(Graph& graph, const char* name, const std::vector<Camera>& cameras) {
  return graph.constant<Array<Camera>>(name, static_cast<int>(cameras.size()), cameras);
}

FitValues add_fit(const CueInputs& inputs, const Value<Batch>& spheres, bool has_silhouettes = true) {
  FitValues fit{.has_counts = has_silhouettes};
  if (has_silhouettes)
    fit.counts = inputs.graph.add(ops::CountFit{}, inputs.model, spheres, inputs.aims, inputs.silhouettes);
  fit.drawn =
      inputs.graph.add(ops::ProjectSkeleton{inputs.kind == BodyKind::cuboids}, spheres, inputs.cameras);
  return fit;
}

/// Adds batches of particles to a graph, and the costs of each.
struct Searcher {
  Graph& graph;
  Value<Record<BodyModel>> model;
  Value<Record<BodyState>> state;
  int dofs;
  std::function<Value<Batch>(const Value<Batch>& poses)> add_costs;

  /// A placeholder for the batch before a frame's first.
  Population nothing{graph.constant<Batch>("no poses", {1, dofs}, 0.0F),
                     graph.constant<Batch>("no cost yet", {1, 1}, 1e9F),
                     graph.constant<ops::Survivors>("no survivors", 2, std::array{0, 0})};

  [[nodiscard]] Value<Batch> propose(Proposal how, const Population& before) const {
    return graph.add(ops::ProposePoses{how}, model, state, before.poses, before.costs, before.survivors);
  }

  [[nodiscard]] Population anneal(const SearchPlan& plan) const {
    Population population = nothing;
    for (const SearchStage& stage : plan) {
      const auto add_layer = [&](int layer, const Population& before) {
        const auto poses = propose(stage.layers[layer], before);
        const auto costs = add_costs(poses);
        return Population{poses, costs, graph.add(ops::Resample{stage.survival}, costs)};
      };
      population = graph.repeat(stage.name, static_cast<int>(stage.layers.size()), population, add_layer);
    }
    return population;
  }

  /// Returns the swarm's best particle, as a batch of one.
  [[nodiscard]] Population swarm(const std::vector<SwarmWave>& plan) const {
    struct Wave {
      Value<Batch> poses, costs, memory;
    };
    std::vector<Wave> waves(plan.size(), {.memory = nothing.poses});
    const auto add_iteration = [&](int iteration, Population leader) {
      for (std::size_t i = 0; i < waves.size(); ++i) {
        auto& [poses, costs, memory] = waves[i];
        if (iteration == 0) {
          poses = propose(plan[i].scatter, nothing);
        } else {
          std::tie(poses, memory) = graph.add(ops::MoveSwarm{plan[i].moves[iteration - 1]}, model, state,
                                              poses, costs, memory, leader.poses);
        }
        costs = add_costs(poses);
        std::tie(leader.poses, leader.costs) =
            graph.add(ops::ChooseLeader{}, poses, costs, leader.poses, leader.costs);
      }
      return leader;
    };
    return graph.repeat("swarm", static_cast<int>(plan.front().moves.size()) + 1, nothing, add_iteration);
  }
};

}  // namespace

std::pair<Value<GreyImage>, Value<Array<Aim>>> add_aimed_silhouettes(
    Graph& graph, const multiview::ViewValues& views, const multiview::CameraSetup& setup,
    const Value<Record<BodyState>>& state, int rows, const std::optional<PersonValues>& person) {
  const auto cameras = add_cameras(graph, "cameras", setup.cameras);
  const auto [aimed, aims] =
      person && person->masks
          ? graph.add(ops::AimMasks{setup.up, rows}, *person->masks, cameras, state, person->cues)
          : graph.add(ops::AimViews{setup.up, rows}, views.silhouettes, cameras, state);
  return {person ? graph.add(ops::HideOthers{}, aimed, aims, person->cues) : aimed, aims};
}

TrackerValues add_body_tracker(Graph& graph, const multiview::ViewValues& views,
                               const multiview::CameraSetup& setup, const Body& body,
                               const TrackerOptions& options, const std::optional<PersonValues>& person) {
  TrackerValues values;
  const auto model = graph.constant<Record<BodyModel>>("body model", {}, body.model);
  const auto state = values.state = graph.state<Record<BodyState>>("pose");
  CueInputs inputs{graph, body.kind, model, add_cameras(graph, "cameras", setup.cameras)};

  // Resample the views around where the person was.
  const CueChoice& chosen = options.cues;
  if (chosen.silhouettes) {
    std::tie(inputs.silhouettes, inputs.aims) =
        add_aimed_silhouettes(graph, views, setup, state, options.aimed_rows(), person);
    values.aimed = inputs.silhouettes;
  }

  // Choose the cues.
  std::vector<Cue> cues;
  const bool as_paper = options.cost == BodyCost::paper;
  if (chosen.silhouettes)
    cues.push_back(as_paper ? add_sampled_silhouette_cue(inputs) : add_overlap_cue(inputs));
  if (chosen.edges && as_paper && chosen.silhouettes) {
    Value<GreyImage> greys = inputs.silhouettes;
    if (!setup.grey_cameras.empty() && !person) {
      const auto cameras = add_cameras(graph, "grey cameras", setup.grey_cameras);
      greys = std::get<0>(graph.add(ops::AimViews{setup.up, aimed_side}, views.greys, cameras, state));
    }
    values.edges = graph.add(ops::MeasureEdgeDistances{}, inputs.silhouettes, greys);
    cues.push_back(add_sampled_edge_cue(inputs, *values.edges));
  }
  if (chosen.edges && !as_paper && views.colours && body.kind == BodyKind::capsules) {
    std::vector<Camera> cameras = setup.grey_cameras;
    multiview::lay_out(cameras);
    cues.push_back(add_arm_edge_cue(inputs, *views.colours, add_cameras(graph, "colour cameras", cameras)));
  }
  if (chosen.keypoints && person) cues.push_back(add_keypoint_cue(inputs, state, person->cues));

  // A particle costs its prior, plus each cue's term.
  const ops::PlaceParts place{body.model.part_count, body.kind == BodyKind::cuboids};
  const ops::CheckPoses prior{as_paper                     ? paper_prior
                              : person && chosen.keypoints ? keypoint_prior
                                                           : span_prior,
                              body.model.contact_count};
  std::vector<Value<Batch>> batches;
  const auto add_costs = [&](const Value<Batch>& poses) {
    Particles particles{poses, batches.emplace_back(graph.add(place, model, state, poses))};
    Value<Batch> costs = graph.add(prior, model, state, poses, particles.spheres);
    for (const Cue& cue : cues) costs = cue(particles, costs);
    return costs;
  };

  // Search, a batch at a time.
  const Searcher searcher{graph, model, state, body.model.dof_count, add_costs};
  const BodySearch search = options.search;
  const Population last =
      is_swarm(search)
          ? searcher.swarm(plan_swarm(search, options.particles, options.layers))
          : searcher.anneal(plan_search(search, options.particles, options.layers, searcher.dofs));
  values.first_spheres = batches.front();
  values.last_spheres = search == BodySearch::limbs ? batches.at(options.layers - 1) : batches.back();

  // Estimate one pose, and measure how well it fits.
  const auto [found, estimate] =
      graph.add(ops::EstimatePose{estimates_by_mean(search)}, state, last.poses, last.survivors);
  graph.carry(state, found);
  values.found = found;
  static_cast<FitValues&>(values) =
      add_fit(inputs, graph.add(place, model, state, estimate), chosen.silhouettes);
  return values;
}

FitValues add_pose_check(Graph& graph, const Value<GreySet>& silhouettes, const multiview::CameraSetup& setup,
                         const Body& body, int rows) {
  const auto state = graph.input<Record<BodyState>>("state");
  const auto pose = graph.input<Batch>("pose", {1, body.model.dof_count});
  const auto model = graph.constant<Record<BodyModel>>("body model", {}, body.model);
  const auto cameras = add_cameras(graph, "cameras", setup.cameras);
  const auto [aimed, aims] = graph.add(ops::AimViews{setup.up, rows}, silhouettes, cameras, state);
  const ops::PlaceParts place{body.model.part_count, body.kind == BodyKind::cuboids};
  return add_fit({graph, body.kind, model, cameras, aims, aimed}, graph.add(place, model, state, pose));
}

std::pair<Buffer<Record<BodyState>>, Buffer<Batch>> pose_check_inputs(const Engine& engine, const Body& body,
                                                                      const BodyState& state) {
  const auto record = engine.allocate<Record<BodyState>>();
  const auto pose = engine.allocate<Batch>({1, body.model.dof_count});
  record.view() = state;
  for (int dof = 0; dof < pose.shape.fields; ++dof)
    std::fill_n(&pose.view()(0, dof), pose.shape.stride(), state.values[dof]);
  return {record, pose};
}

}  // namespace marey::body
