#include "engine/body/tracker.hpp"

#include "engine/ops/body_costs.hpp"
#include "engine/ops/body_cues.hpp"
#include "engine/ops/particles.hpp"
#include "engine/ops/swarm.hpp"

namespace marey {
namespace {

/// The paper all but rejects limbs that penetrate. With the span cost, priors only settle what the
/// silhouettes leave open; a stronger hold on the prediction would keep a lost limb lost.
constexpr PosePrior paper_prior{.per_contact = 200, .per_jump = 0, .per_strain = 0.01F};
constexpr PosePrior span_prior{.per_contact = 10, .per_jump = 2e-5F, .per_strain = 0.03F};

/// A scored batch of particles.
struct Population {
  Value<Batch> poses;
  Value<Batch> costs;
  Value<Survivors> survivors;
};

Value<Array<Camera>> add_cameras(Graph& graph, const char* name, const std::vector<Camera>& cameras) {
  return graph.constant<Array<Camera>>(name, static_cast<int>(cameras.size()), cameras);
}

/// Adds batches of particles to a graph, and the costs of each.
struct Searcher {
  Graph& graph;
  Value<Record<BodyModel>> model;
  Value<Record<BodyState>> state;
  int dofs;
  std::function<Value<Batch>(const Value<Batch>& poses)> add_costs;

  /// What a frame's first batch is drawn from, and ignores.
  Population nothing{graph.constant<Batch>("no poses", {1, dofs}, 0.0F),
                     graph.constant<Batch>("no cost yet", {1, 1}, 1e9F),
                     graph.constant<Survivors>("no survivors", 2, std::array{0, 0})};

  [[nodiscard]] Value<Batch> propose(Proposal how, const Population& before) const {
    return graph.add(ProposePoses{how}, model, state, before.poses, before.costs, before.survivors);
  }

  [[nodiscard]] Population anneal(const SearchPlan& plan) const {
    Population population = nothing;
    for (const SearchStage& stage : plan) {
      const auto add_layer = [&](int layer, const Population& before) {
        const auto poses = propose(stage.layers[layer], before);
        const auto costs = add_costs(poses);
        return Population{poses, costs, graph.add(Resample{stage.survival}, costs)};
      };
      population = graph.repeat(stage.name, static_cast<int>(stage.layers.size()), population, add_layer);
    }
    return population;
  }

  /// Gives the leader alone.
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
          std::tie(poses, memory) = graph.add(MoveSwarm{plan[i].moves[iteration - 1]}, model, state, poses,
                                              costs, memory, leader.poses);
        }
        costs = add_costs(poses);
        std::tie(leader.poses, leader.costs) =
            graph.add(ChooseLeader{}, poses, costs, leader.poses, leader.costs);
      }
      return leader;
    };
    return graph.repeat("swarm", static_cast<int>(plan.front().moves.size()) + 1, nothing, add_iteration);
  }
};

}  // namespace

TrackerValues add_body_tracker(Graph& graph, const ViewValues& views, const Studio& studio, const Body& body,
                               const TrackerOptions& options) {
  const bool as_paper = options.likelihood == Likelihood::paper;
  const bool cuboids = body.model.cuboids != 0;
  const auto model = graph.constant<Record<BodyModel>>("body model", {}, body.model);
  const auto state = graph.state<Record<BodyState>>("pose");
  const auto cameras = add_cameras(graph, "cameras", studio.cameras);

  // Make the cue images, aimed at where the subject was.
  const AimViews aim{studio.up, as_paper ? aimed_side : options.rows};
  const auto aimed = graph.add(aim, views.silhouettes, cameras, state);
  const auto silhouettes = std::get<0>(aimed);
  const auto aims = std::get<1>(aimed);
  const auto tables = graph.add(BuildSpanTables{}, silhouettes);
  std::optional<Value<GreyImage>> edges;
  if (as_paper) {
    const auto shades =
        studio.grey_cameras.empty()
            ? silhouettes
            : std::get<0>(graph.add(aim, views.greys, add_cameras(graph, "grey cameras", studio.grey_cameras),
                                    state));
    edges = graph.add(MeasureEdgeDistances{}, silhouettes, shades);
  }

  const PlaceParts place{body.model.part_count, cuboids};
  const CheckPoses check{as_paper ? paper_prior : span_prior, body.model.contact_count};
  const bool sees_arms = views.colours && body.kind == BodyKind::capsules;
  std::vector<Value<Batch>> batches;
  const auto add_costs = [&](const Value<Batch>& poses) {
    const auto spheres = batches.emplace_back(graph.add(place, model, state, poses));
    const auto penalties = graph.add(check, model, state, poses, spheres);
    if (!as_paper) {
      const auto costs = graph.add(ScoreSpans{cuboids}, spheres, aims, tables, penalties);
      return sees_arms ? graph.add(ScoreArmEdges{}, model, spheres, cameras, *views.colours, costs) : costs;
    }
    const auto cones = graph.add(ProjectCones{cuboids}, spheres, aims);
    return graph.add(ScoreEdges{}, cones, *edges,
                     graph.add(ScoreSilhouettes{}, cones, silhouettes, penalties));
  };

  // Search, a batch at a time.
  const Searcher searcher{graph, model, state, body.model.dof_count, add_costs};
  const auto [search, particles, layers] = std::tuple{options.search, options.particles, options.layers};
  const Population last = is_swarm(search)
                              ? searcher.swarm(plan_swarm(search, particles, layers))
                              : searcher.anneal(plan_search(search, particles, layers, searcher.dofs));

  // Settle on one pose, and see how well it fits.
  const auto [found, estimate] =
      graph.add(EstimatePose{estimates_by_mean(search)}, state, last.poses, last.survivors);
  graph.carry(state, found);
  const auto spheres = graph.add(place, model, state, estimate);
  return {state,
          found,
          graph.add(CountFit{}, model, spheres, aims, silhouettes),
          graph.add(ProjectSkeleton{cuboids}, spheres, cameras),
          silhouettes,
          edges,
          batches.front(),
          search == Search::limbs ? batches.at(layers - 1) : batches.back()};
}

std::pair<Value<Array<FitCounts>>, Value<Array<DrawnPart>>> add_pose_check(Graph& graph,
                                                                           const ViewValues& views,
                                                                           const Studio& studio,
                                                                           const Body& body, int rows) {
  const bool cuboids = body.model.cuboids != 0;
  const auto state = graph.input<Record<BodyState>>("state");
  const auto pose = graph.input<Batch>("pose", {1, body.model.dof_count});
  const auto model = graph.constant<Record<BodyModel>>("body model", {}, body.model);
  const auto cameras = add_cameras(graph, "cameras", studio.cameras);
  const auto [silhouettes, aims] = graph.add(AimViews{studio.up, rows}, views.silhouettes, cameras, state);
  const auto spheres = graph.add(PlaceParts{body.model.part_count, cuboids}, model, state, pose);
  return {graph.add(CountFit{}, model, spheres, aims, silhouettes),
          graph.add(ProjectSkeleton{cuboids}, spheres, cameras)};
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

}  // namespace marey
