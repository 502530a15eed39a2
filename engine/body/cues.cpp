#include "engine/body/cues.hpp"

#include "engine/ops/body_costs.hpp"
#include "engine/ops/body_cues.hpp"
#include "engine/ops/person_cues.hpp"

namespace marey::body {
namespace {

template <class Score>
Cue sampled_cue(const CueInputs& inputs, const Value<GreyImage>& image) {
  return [inputs, image](Particles& particles, const Value<Batch>& costs) {
    const ops::ProjectCones project{inputs.kind == BodyKind::cuboids};
    if (!particles.cones) particles.cones = inputs.graph.add(project, particles.spheres, inputs.aims);
    return inputs.graph.add(Score{}, *particles.cones, image, costs);
  };
}

}  // namespace

Cue add_overlap_cue(const CueInputs& inputs) {
  const auto tables = inputs.graph.add(ops::BuildSpanTables{}, inputs.silhouettes);
  return [inputs, tables](const Particles& particles, const Value<Batch>& costs) {
    const ops::ScoreSpans score{inputs.kind == BodyKind::cuboids};
    return inputs.graph.add(score, particles.spheres, inputs.aims, tables, costs);
  };
}

Cue add_arm_edge_cue(const CueInputs& inputs, const Value<ColourSet>& colours,
                     const Value<Array<Camera>>& cameras) {
  return [=](const Particles& particles, const Value<Batch>& costs) {
    return inputs.graph.add(ops::ScoreArmEdges{}, inputs.model, particles.spheres, cameras, colours, costs);
  };
}

Cue add_keypoint_cue(const CueInputs& inputs, const Value<Record<BodyState>>& state,
                     const Value<Record<PersonCues>>& person) {
  return [=](const Particles& particles, const Value<Batch>& costs) {
    const ops::ScoreKeypoints score{inputs.cameras.shape};
    return inputs.graph.add(score, inputs.model, state, particles.poses, person, costs);
  };
}

Cue add_sampled_silhouette_cue(const CueInputs& inputs) {
  return sampled_cue<ops::ScoreSilhouettes>(inputs, inputs.silhouettes);
}

Cue add_sampled_edge_cue(const CueInputs& inputs, const Value<GreyImage>& edge_distances) {
  return sampled_cue<ops::ScoreEdges>(inputs, edge_distances);
}

}  // namespace marey::body
