#include "engine/motion/background.hpp"

#include "engine/ops/filters.hpp"

namespace marey {

BackgroundValues add_background(Graph& graph, const Value<ColourSet>& frame,
                                const BackgroundOptions& options) {
  const Size size = frame.shape.size_of(0);
  const auto picture = graph.state<BackgroundSet>("background", frame.shape);
  const auto rivals = graph.state<BackgroundRivals>("rival colours", rivals_shape(size));
  const auto age = graph.state<Record<int>>("background's age");
  const auto exposure = graph.add(MeasureExposure{}, frame, picture,
                                  graph.constant<Array<ImagePlace>>("place", 1, places_of(frame.shape)));
  const auto [evidence, next_picture, next_rivals, next_age] =
      graph.add(AdaptBackground{options.history_frames}, frame, exposure, picture, rivals, age);
  graph.carry(picture, next_picture);
  graph.carry(rivals, next_rivals);
  graph.carry(age, next_age);

  // Neighbours vote. What may be a shadow has 92 of 255, so it falls to one side of the threshold or the
  // other.
  const int level = cell_level(size, 800);
  const auto shrunk =
      level == 0 ? evidence : graph.add(Resize<std::uint8_t>{PyramidShape{size}.size_at(level)}, evidence);
  const auto cells = graph.add(GaussianBlur<std::uint8_t>{0.9F}, shrunk);
  const ThresholdEvidence threshold{(options.shadows == Shadows::keep ? 64.0F : 102.0F) /
                                    int{evidence_per_grey}};
  return {add_objects(graph, cells, threshold, size, level, options.clean_up), evidence};
}

}  // namespace marey
