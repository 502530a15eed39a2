#include "engine/motion/motion.hpp"

#include "engine/flow/flow.hpp"
#include "engine/ops/difference.hpp"
#include "engine/ops/flow_evidence.hpp"
#include "engine/ops/masks.hpp"

namespace marey {
namespace {

Value<GreyImage> add_flow_evidence(Graph& graph, const Value<Pyramid>& previous,
                                   const Value<Pyramid>& pyramid, const Value<Record<CameraMotion>>& camera,
                                   int level, const Value<GreyImage>& differences) {
  const auto field = add_flow(graph, pyramid, previous, {.finest_level = level}).field;
  const auto carried = graph.state<GreyImage>("evidence", differences.shape);
  const auto evidence = graph.add(WeighByFlow{}, previous, pyramid, camera, graph.previous(camera), field,
                                  differences, carried);
  graph.carry(carried, evidence);
  return evidence;
}

}  // namespace

MotionValues add_motion(Graph& graph, const Value<GreyImage>& frame, const MotionOptions& options) {
  MotionValues values;
  const bool fixed = options.camera == CameraModel::fixed;
  const int level = cell_level(frame.shape, 400);
  const bool uses_flow = options.preset == MotionPreset::best;
  const auto pyramid = graph.add(BuildPyramid{std::max({level, fixed ? 0 : options.tracking.levels,
                                                        uses_flow ? flow_levels(frame.shape) : 0})},
                                 frame);
  values.pyramid = pyramid;

  // Measure the camera's own motion.
  if (fixed) {
    const auto last = graph.state<Record<CameraMotion>>("camera");
    values.camera = graph.add(HoldCameraStill{}, last);
    graph.carry(last, values.camera);
  } else {
    const CornerOptions& corners = options.detector.corners;
    values.corners = add_corners(graph, frame, options.detector);
    values.tracks =
        add_tracks(graph, pyramid, *values.corners, corners.most, options.tracking, corners.least_distance_px)
            .moved;
    values.camera = graph.add(FitCameraMotion{frame.shape, options.camera, options.inlier_px, options.seed},
                              *values.tracks);
  }

  // Find what it does not explain.
  const auto previous = graph.previous(pyramid);
  auto evidence = graph.add(CompensatedDifference{level, fixed ? 0 : options.slack_cells}, previous, pyramid,
                            values.camera);
  if (uses_flow) evidence = add_flow_evidence(graph, previous, pyramid, values.camera, level, evidence);

  // A mean over time has about half the noise.
  const ThresholdEvidence threshold{options.min_change_grey * (uses_flow ? 0.5F : 1)};
  static_cast<ObjectValues&>(values) =
      add_objects(graph, evidence, threshold, frame.shape, level, options.clean_up);
  return values;
}

}  // namespace marey
