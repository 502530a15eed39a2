#include "marey/motion.hpp"

#include "cl_kernels/math/motion_evidence.h"
#include "engine/flow/matches.hpp"
#include "engine/motion/objects.hpp"
#include "engine/ops/camera_motion.hpp"
#include "engine/ops/moving_objects.hpp"
#include "engine/ops/scene_area.hpp"
#include "engine/ops/segmentation.hpp"
#include "marey/filters.hpp"

namespace marey {
namespace {

struct SceneArea {
  std::optional<Value<GreyImage>> mask;
  Value<Record<int>> tiles;
};

SceneArea add_scene_area(Graph& graph, const std::optional<Value<GreyImage>>& mask, ops::FindSceneArea rule) {
  if (!mask) return {{}, graph.constant<Record<int>>("allowed tiles", {}, int{camera_tiles})};
  const auto [area, tiles] = graph.add(rule, *mask);
  return {area, tiles};
}

/// The pyramid has at least `min_levels`, for the tasks that share it.
CameraMotionValues add_camera_with_pyramid(Graph& graph, const Value<GreyImage>& frame,
                                           const CameraMotionOptions& options, int min_levels,
                                           const std::optional<Value<GreyImage>>& mask,
                                           ops::FindSceneArea rule) {
  if (options.model == CameraModel::fixed) {
    const auto pyramid = graph.add(BuildPyramid{min_levels}, frame);
    const auto last = graph.state<Record<CameraMotion>>("camera");
    const auto camera = graph.add(ops::FixedCameraMotion{}, last);
    graph.carry(last, camera);
    return {camera, pyramid};
  }
  const auto pyramid = graph.add(BuildPyramid{std::max(min_levels, options.tracking.levels)}, frame);
  const SceneArea area = add_scene_area(graph, mask, rule);
  const auto corners = add_corners(graph, frame, options.detector, area.mask);
  const CornerOptions& spacing = options.detector.corners;
  const auto tracks =
      add_tracks(graph, pyramid, corners, spacing.most, options.tracking, spacing.least_distance_px).moved;
  const auto history = graph.state<Record<CameraHistory>>("camera's history");
  const auto [camera, next_history] =
      graph.add(ops::FitCameraMotion{options.model, options.inlier_px, options.seed}, tracks,
                graph.previous(pyramid), pyramid, area.tiles, history);
  graph.carry(history, next_history);
  return {camera, pyramid, corners, tracks};
}

/// From the current frame to the previous. Frames that are too small for flow have none.
Value<FlowField> add_flow_back(Graph& graph, const Value<Pyramid>& pyramid, int cell_level, bool is_best) {
  const Size frame = pyramid.shape.size;
  const int level = std::min(is_best ? cell_level : cell_level + 1, flow_levels(frame));
  const auto hint = graph.state<FlowField>("flow hint", {frame, level});
  if (std::min(frame.width, frame.height) < patch_side) return hint;
  const auto previous = graph.previous(pyramid);
  const flow::MatchEffort effort =
      is_best ? flow::MatchEffort() : flow::MatchEffort{.reach_px = 12, .is_top_thorough = false};
  const auto rough = flow::add_matches(graph, pyramid, previous, level, hint, effort);
  const auto field = flow::add_refinement(graph, pyramid, previous, rough, is_best ? 8 : 1);
  graph.carry(hint, field);
  return field;
}

struct Evidence {
  Value<GreyImage> strength, labels;
  Value<Image<float>> priors;
};

Evidence add_evidence(Graph& graph, const CameraMotionValues& own, const motion::Cells& cells,
                      const Value<BitMask>& last_mask, const MotionOptions& options) {
  const MotionRules rules{cells.level, std::max(cells.level - 2, 0), options.min_change_grey,
                          options.slack_cells};
  const auto previous = graph.previous(own.pyramid);
  const auto field = add_flow_back(graph, own.pyramid, cells.level, options.preset == MotionPreset::best);

  // Compare the frame with two earlier ones.
  const auto last_keys = graph.state<Record<KeyFrames>>("key frames");
  const auto last_images =
      graph.state<GreyImage>("key frames' pixels", ops::key_frames_shape(cells.frame, rules.fine_level));
  const auto [keys, key_images] =
      graph.add(ops::KeepKeyFrames{rules.fine_level}, own.pyramid, own.camera, last_keys, last_images);
  graph.carry(last_keys, keys);
  graph.carry(last_images, key_images);
  const auto last_overlays = graph.state<GreyImage>("overlays", cells.size());
  const auto changes = graph.add(ops::FindFineChanges{rules}, previous, own.pyramid, own.camera, last_mask,
                                 keys, key_images, last_overlays);

  // Weigh each cell's motion against that of the whole frame.
  const auto survey = graph.add(ops::SurveyMotion{cells.level}, previous, own.pyramid, own.camera, last_mask,
                                field, changes, cells.allowed);
  const auto last_strength = graph.state<GreyImage>("evidence", cells.size());
  const auto [strength, overlays, labels, priors] =
      graph.add(ops::WeighMotion{rules}, previous, own.pyramid, own.camera, last_mask, field, changes,
                cells.allowed, survey, keys, last_strength, last_overlays);
  graph.carry(last_strength, strength);
  graph.carry(last_overlays, overlays);
  return {strength, labels, priors};
}

/// Cuts the objects out along the frame's edges, with colour models that last for about ten frames.
template <class Pixel>
Value<BitMask> add_cut(Graph& graph, const Value<Image<Pixel>>& frame, Size cells, const Evidence& evidence,
                       bool is_best) {
  const auto image = frame.shape == cells ? frame : graph.add(Resize<Pixel>{cells}, frame);
  const auto last_colours = graph.state<Record<ColourModel>>("colours");
  const auto colours = graph.add(ops::LearnColours<Pixel>{{is_best ? 128 : 64, 0.9F, 2}}, image,
                                 evidence.labels, last_colours);
  graph.carry(last_colours, colours);
  const CutEnergy energy{.by_odds = 0.28F, .length = 1.9F, .at_edges = 0.1F, .edge_grey = 22};
  const auto terms = graph.add(ops::BuildCutGraph<Pixel>{energy}, image, evidence.priors, colours);
  return graph.add(PackMask{127},
                   graph.add(ops::SolveCut{{0.3F, 0}, is_best ? 4 : 1, false}, terms, evidence.labels));
}

template <class Pixel>
MotionValues add_motion_of(Graph& graph, const Value<GreyImage>& grey, const Value<Image<Pixel>>& frame,
                           const MotionOptions& options, const std::optional<Value<GreyImage>>& mask) {
  require_range("motion", "min_change_grey", options.min_change_grey, 0, 63);
  require_range("motion", "slack_cells", options.slack_cells, 0, 8);
  require_same_size("motion", frame.shape, grey.shape);
  const motion::Cells cells = motion::add_cells(graph, grey.shape, 400, mask);
  const CameraMotionValues own = add_camera_with_pyramid(
      graph, grey, options.camera,
      flow::top_match_level(grey.shape, std::min(cells.level + 1, flow_levels(grey.shape))), mask, {});

  const auto last_mask = graph.state<BitMask>("last mask", cells.size());
  const Evidence evidence = add_evidence(graph, own, cells, last_mask, options);
  const auto raw = add_cut(graph, frame, cells.size(), evidence, options.preset == MotionPreset::best);
  const auto solid =
      motion::add_clean_up(graph, cells, raw, options.clean_up, options.preset == MotionPreset::best);
  const auto strong = graph.add(PackMask{math::strong_label - 1}, evidence.labels);
  const motion::Objects objects = motion::add_objects(graph, cells, solid, strong, options.clean_up);
  graph.carry(last_mask, objects.kept);
  return {{objects.mask, objects.list, evidence.strength, raw}, own};
}

}  // namespace

CameraMotionValues add_camera_motion(Graph& graph, const Value<GreyImage>& frame,
                                     const CameraMotionOptions& options,
                                     const std::optional<Value<GreyImage>>& mask) {
  return add_camera_with_pyramid(graph, frame, options, 0, mask, {.min_tiles = 0});
}

MotionValues add_motion(Graph& graph, const Value<GreyImage>& frame, const MotionOptions& options,
                        const std::optional<Value<GreyImage>>& mask) {
  return add_motion_of(graph, frame, frame, options, mask);
}

MotionValues add_colour_motion(Graph& graph, const Value<ColourImage>& frame, const MotionOptions& options,
                               const std::optional<Value<GreyImage>>& mask) {
  return add_motion_of(graph, graph.add(ToGrey{}, frame), frame, options, mask);
}

}  // namespace marey
