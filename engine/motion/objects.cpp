#include "engine/motion/objects.hpp"

#include "engine/ops/binding.hpp"

namespace marey::motion {
namespace {

/// No mask has more regions of at least this area, so a list of this capacity is never cut.
int max_regions(Size frame, int level, int min_area_cells) {
  const std::int64_t checkerboard = (PyramidShape{frame}.size_at(level).area() + 1) / 2;
  const std::int64_t by_area = frame.area() / std::max(min_area_cells << 2 * level, 1);
  return static_cast<int>(std::clamp<std::int64_t>(by_area, 1, checkerboard));
}

}  // namespace

int cell_level(Size frame, int side) {
  int level = 0;
  while (std::min(frame.width, frame.height) >> level >= side) ++level;
  return level;
}

ObjectValues add_objects(Graph& graph, const Value<GreyImage>& evidence, ops::ThresholdEvidence threshold,
                         Size frame, int level, const CleanUpOptions& options) {
  require_range("objects", "min_area_cells", options.min_area_cells, 0, 100000);
  require_range("objects", "memory_frames", options.memory_frames, 0, 10000);

  // Evidence has gaps where an object is plain: join its parts, fill them in, and drop small specks.
  const auto [weak, strong] = graph.add(threshold, evidence);
  const auto solid = graph.add(FillHoles{}, graph.add(CloseMask{options.close_cells}, weak));
  const auto [kept, regions] = graph.add(ops::FindRegions{frame, level, options.min_area_cells << 2 * level,
                                                          max_regions(frame, level, options.min_area_cells)},
                                         graph.add(OpenMask{options.open_cells}, solid),
                                         options.needs_strong_evidence ? strong : weak);

  // Follow the regions from frame to frame, with as much room again for those that are out of sight. That
  // room is the same for all usual areas, so that the viewer's saved states stay valid when the setting
  // changes.
  constexpr int min_usual_area_cells = 24;
  const int room = 2 * max_regions(frame, level, std::min(options.min_area_cells, min_usual_area_cells));
  const auto known = graph.state<MovingObjects>("objects", {room});
  const auto next_id = graph.state<Record<int>>("next object id");
  const auto [objects, later_id] =
      graph.add(ops::IdentifyObjects{options.memory_frames}, regions, known, next_id);
  graph.carry(known, objects);
  graph.carry(next_id, later_id);
  return {graph.add(ExpandMask{frame, level}, kept), objects, evidence, weak};
}

}  // namespace marey::motion
