#include "marey/motion.hpp"

#include "engine/motion/objects.hpp"
#include "engine/ops/binding.hpp"
#include "engine/ops/camera_motion.hpp"
#include "engine/ops/difference.hpp"
#include "engine/ops/flow_evidence.hpp"
#include "marey/flow.hpp"

namespace marey {
namespace {

Value<GreyImage> add_flow_evidence(Graph& graph, const Value<Pyramid>& previous,
                                   const Value<Pyramid>& pyramid, const Value<Record<CameraMotion>>& camera,
                                   int level, const Value<GreyImage>& differences) {
  const auto field = add_flow(graph, pyramid, previous, {.finest_level = level}).field;
  const auto carried = graph.state<GreyImage>("evidence", differences.shape);
  const auto evidence = graph.add(ops::WeighByFlow{}, previous, pyramid, camera, graph.previous(camera),
                                  field, differences, carried);
  graph.carry(carried, evidence);
  return evidence;
}

/// The pyramid has at least `min_levels`, for the tasks that share it.
CameraMotionValues add_camera_with_pyramid(Graph& graph, const Value<GreyImage>& frame,
                                           const CameraMotionOptions& options, int min_levels) {
  if (options.model == CameraModel::fixed) {
    const auto pyramid = graph.add(BuildPyramid{min_levels}, frame);
    const auto last = graph.state<Record<CameraMotion>>("camera");
    const auto camera = graph.add(ops::FixedCameraMotion{}, last);
    graph.carry(last, camera);
    return {camera, pyramid};
  }
  const auto pyramid = graph.add(BuildPyramid{std::max(min_levels, options.tracking.levels)}, frame);
  const auto corners = add_corners(graph, frame, options.detector);
  const CornerOptions& spacing = options.detector.corners;
  const auto tracks =
      add_tracks(graph, pyramid, corners, spacing.most, options.tracking, spacing.least_distance_px).moved;
  const ops::FitCameraMotion fit{frame.shape, options.model, options.inlier_px, options.seed};
  return {graph.add(fit, tracks), pyramid, corners, tracks};
}

}  // namespace

CameraMotionValues add_camera_motion(Graph& graph, const Value<GreyImage>& frame,
                                     const CameraMotionOptions& options) {
  return add_camera_with_pyramid(graph, frame, options, 0);
}

MotionValues add_motion(Graph& graph, const Value<GreyImage>& frame, const MotionOptions& options) {
  require_range("motion", "min_change_grey", options.min_change_grey, 0, 63);
  require_range("motion", "slack_cells", options.slack_cells, 0, 8);

  // Measure the camera's own motion.
  const int level = motion::cell_level(frame.shape, 400);
  const bool uses_flow = options.preset == MotionPreset::best;
  const CameraMotionValues own = add_camera_with_pyramid(
      graph, frame, options.camera, std::max(level, uses_flow ? flow_levels(frame.shape) : 0));

  // Find the change that it does not explain.
  const auto previous = graph.previous(own.pyramid);
  const float slack_cells = options.camera.model == CameraModel::fixed ? 0 : options.slack_cells;
  auto evidence =
      graph.add(ops::CompensatedDifference{level, slack_cells}, previous, own.pyramid, own.camera);
  if (uses_flow) evidence = add_flow_evidence(graph, previous, own.pyramid, own.camera, level, evidence);

  // A mean over time has about half the noise.
  const ops::ThresholdEvidence threshold{options.min_change_grey * (uses_flow ? 0.5F : 1)};
  return {motion::add_objects(graph, evidence, threshold, frame.shape, level, options.clean_up), own};
}

}  // namespace marey
