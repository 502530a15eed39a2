#include "engine/body/tracker.hpp"

#include "engine/ops/body_costs.hpp"
#include "engine/ops/body_cues.hpp"
#include "engine/ops/particles.hpp"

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

}  // namespace

void Studio::lay_out(const ImageSetShape& shape) {
  images = shape;
  int image = 0;
  for (auto* list : {&cameras, &grey_cameras}) {
    for (Camera& camera : *list) camera.pixel_offset = static_cast<int>(shape.offset_of(image++));
  }
}

TrackerValues add_body_tracker(Graph& graph, const Value<GreySet>& images, const Studio& studio,
                               const Body& body, const TrackerOptions& options) {
  const bool as_paper = options.likelihood == Likelihood::paper;
  const bool has_greys = !studio.grey_cameras.empty();
  const auto model = graph.constant<Record<BodyModel>>("body model", {}, body.model);
  const auto state = graph.state<Record<BodyState>>("pose");
  const auto cameras = add_cameras(graph, "cameras", studio.cameras);
  const auto grey_cameras = has_greys ? add_cameras(graph, "grey cameras", studio.grey_cameras) : cameras;
  const auto no_cost = graph.constant<Batch>("no cost", {1, 1}, 0.0F);

  // Make the cue images, aimed at where the subject was.
  const AimViews aim{studio.up, as_paper ? aimed_side : options.rows};
  const auto aimed = graph.add(aim, images, cameras, state);
  const auto silhouettes = std::get<0>(aimed);
  const auto aims = std::get<1>(aimed);
  const auto tables = graph.add(BuildSpanTables{}, silhouettes);
  std::optional<Value<GreyImage>> edges;
  if (as_paper) {
    const auto greys = has_greys ? std::get<0>(graph.add(aim, images, grey_cameras, state)) : silhouettes;
    edges = graph.add(MeasureEdgeDistances{}, silhouettes, greys);
  }

  const PlaceParts place{body.model.part_count};
  const CheckPoses check{as_paper ? paper_prior : span_prior, body.model.contact_count};
  const auto add_costs = [&](const Value<Batch>& poses) {
    const auto spheres = graph.add(place, model, state, poses);
    const auto penalties = graph.add(check, model, state, poses, spheres);
    if (!as_paper) return graph.add(ScoreSpans{}, spheres, aims, tables, penalties);
    const auto cones = graph.add(ProjectCones{}, spheres, aims);
    return graph.add(ScoreEdges{}, cones, *edges,
                     graph.add(ScoreSilhouettes{}, cones, silhouettes, penalties));
  };

  // Search, a batch at a time. The first is drawn from the state, and ignores the empty one before it.
  const SearchPlan plan =
      plan_search(options.search, options.particles, options.layers, body.model.dof_count);
  Population population{graph.constant<Batch>("no poses", {1, body.model.dof_count}, 0.0F), no_cost,
                        graph.constant<Survivors>("no survivors", 2, std::array{0, 0})};
  for (const SearchStage& stage : plan.stages) {
    const auto add_layer = [&](int layer, const Population& before) {
      const auto poses = graph.add(ProposePoses{stage.layers[layer]}, model, state, before.poses,
                                   before.costs, before.survivors);
      const auto costs = add_costs(poses);
      return Population{poses, costs, graph.add(Resample{stage.survival}, costs)};
    };
    population = graph.repeat(stage.name, static_cast<int>(stage.layers.size()), population, add_layer);
  }

  // Settle on one pose, and see how well it fits.
  const auto [found, estimate] =
      graph.add(EstimatePose{plan.averages}, state, population.poses, population.survivors);
  graph.carry(state, found);
  const auto spheres = graph.add(place, model, state, estimate);
  return {state, found, graph.add(ScoreSpans{}, spheres, aims, tables, no_cost),
          graph.add(ProjectSkeleton{}, spheres, grey_cameras)};
}

}  // namespace marey
