#include "marey/background.hpp"

#include "engine/motion/objects.hpp"
#include "engine/ops/background.hpp"
#include "engine/ops/binding.hpp"
#include "marey/filters.hpp"

namespace marey {

BackgroundValues add_background(Graph& graph, const Value<ColourImage>& image,
                                const BackgroundOptions& options) {
  const Size size = image.shape;
  require_sides("background", size);
  const Value<ColourSet> frame{image, ImageSetShape({size})};  // A set of one image has that image's layout.
  const auto picture = graph.state<BackgroundSet>("background", frame.shape);
  const auto rivals = graph.state<ops::BackgroundRivals>("rival colours", ops::rivals_shape(size));
  const auto age = graph.state<Record<int>>("background's age");
  const auto exposure = graph.add(ops::MeasureExposure{}, frame, picture,
                                  graph.constant<Array<ImagePlace>>("place", 1, ops::places_of(frame.shape)));
  const auto [evidence, next_picture, next_rivals, next_age] =
      graph.add(ops::AdaptBackground{options.history_frames}, frame, exposure, picture, rivals, age);
  graph.carry(picture, next_picture);
  graph.carry(rivals, next_rivals);
  graph.carry(age, next_age);

  // Blur and threshold. A possible shadow has an evidence of 92, which lies between the two thresholds.
  const int level = motion::cell_level(size, 800);
  const auto shrunk =
      level == 0 ? evidence : graph.add(Resize<std::uint8_t>{PyramidShape{size}.size_at(level)}, evidence);
  const auto cells = graph.add(GaussianBlur<std::uint8_t>{0.9F}, shrunk);
  const ops::ThresholdEvidence threshold{(options.shadows == Shadows::keep ? 64.0F : 102.0F) /
                                         int{evidence_per_grey}};
  return {motion::add_objects(graph, cells, threshold, size, level, options.clean_up), evidence};
}

}  // namespace marey
