#include "engine/motion/objects.hpp"

namespace marey {

int cell_level(Size frame, int side) {
  int level = 0;
  while (std::min(frame.width, frame.height) >> level >= side) ++level;
  return level;
}

ObjectValues add_objects(Graph& graph, const Value<GreyImage>& evidence, ThresholdEvidence threshold,
                         Size frame, int level, const CleanUpOptions& options) {
  constexpr int most_regions = 512;

  // Evidence has gaps where an object is plain: join its parts, fill them in, and drop the crumbs.
  const auto [weak, strong] = graph.add(threshold, evidence);
  const auto solid = graph.add(FillHoles{}, graph.add(CloseMask{options.close_cells}, weak));
  const auto [kept, regions] = graph.add(
      FindRegions{frame, level, options.least_area_cells << 2 * level, most_regions},
      graph.add(OpenMask{options.open_cells}, solid), options.needs_strong_evidence ? strong : weak);

  // Follow the regions from frame to frame.
  const auto known = graph.state<MovingObjects>("objects", {2 * most_regions});
  const auto next_id = graph.state<Record<int>>("next object id");
  const auto [objects, later_id] = graph.add(IdentifyObjects{options.memory_frames}, regions, known, next_id);
  graph.carry(known, objects);
  graph.carry(next_id, later_id);
  return {graph.add(ExpandMask{frame, level}, kept), objects, evidence, weak};
}

}  // namespace marey
