#include "engine/motion/motion.hpp"

#include "engine/ops/difference.hpp"
#include "engine/ops/masks.hpp"

namespace marey {
namespace {

constexpr int most_regions = 512;

int cell_level(Size frame) {
  int level = 0;
  while (std::min(frame.width, frame.height) >> level >= 400) ++level;
  return level;
}

}  // namespace

MotionValues add_motion(Graph& graph, const Value<GreyImage>& frame, const MotionOptions& options) {
  MotionValues values;
  const bool fixed = options.camera == CameraModel::fixed;
  const int level = cell_level(frame.shape);
  const auto pyramid = graph.add(BuildPyramid{std::max(level, fixed ? 0 : options.tracking.levels)}, frame);

  // Measure the camera's own motion.
  if (fixed) {
    const auto last = graph.state<Record<CameraMotion>>("camera");
    values.camera = graph.add(HoldCameraStill{}, last);
    graph.carry(last, values.camera);
  } else {
    const CornerOptions& corners = options.detector.corners;
    values.tracks = add_tracks(graph, pyramid, add_corners(graph, frame, options.detector), corners.most,
                               options.tracking, corners.least_distance_px)
                        .moved;
    values.camera = graph.add(FitCameraMotion{frame.shape, options.camera, options.inlier_px, options.seed},
                              *values.tracks);
  }

  // Find what it does not explain.
  const auto evidence = graph.add(CompensatedDifference{level, fixed ? 0 : options.slack_cells},
                                  graph.previous(pyramid), pyramid, values.camera);
  const auto [weak, strong] = graph.add(ThresholdEvidence{options.least_change_grey}, evidence);

  // A difference shows only an object's edges and texture: join those, fill them in, and drop the crumbs.
  const auto solid = graph.add(FillHoles{}, graph.add(CloseMask{options.close_cells}, weak));
  const auto [kept, regions] =
      graph.add(FindRegions{frame.shape, level, options.least_area_cells << 2 * level, most_regions},
                graph.add(OpenMask{options.open_cells}, solid), strong);
  values.mask = graph.add(ExpandMask{frame.shape, level}, kept);

  // Follow the regions from frame to frame.
  const auto known = graph.state<MovingObjects>("objects", {2 * most_regions});
  const auto next_id = graph.state<Record<int>>("next object id");
  const auto [objects, later_id] = graph.add(IdentifyObjects{options.memory_frames}, regions, known, next_id);
  graph.carry(known, objects);
  graph.carry(next_id, later_id);
  values.objects = objects;
  return values;
}

}  // namespace marey
