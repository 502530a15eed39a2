#include "marey/background.hpp"

#include "cl_kernels/math/background.h"
#include "engine/motion/objects.hpp"
#include "engine/ops/background.hpp"
#include "engine/ops/masks.hpp"
#include "engine/ops/scene_area.hpp"
#include "marey/filters.hpp"

namespace marey {

BackgroundValues add_background(Graph& graph, const Value<ColourImage>& image,
                                const BackgroundOptions& options,
                                const std::optional<Value<GreyImage>>& mask) {
  require_sides("background", image.shape);
  const motion::Cells cells = motion::add_cells(graph, image.shape, 600, mask);
  const Size size = cells.size();
  const auto frame = cells.level == 0 ? image : graph.add(Resize<Bgr>{size}, image);

  // Compare the frame with the model, and learn from it.
  const auto model = graph.state<ops::BackgroundModel>("background", ops::background_model_shape(size));
  const auto last_scene = graph.state<Record<SceneState>>("scene");
  const auto last_mask = graph.state<BitMask>("last mask", size);
  const auto last_moving = graph.state<BitMask>("last moving", size);
  const auto area = mask ? std::get<0>(graph.add(ops::FindSceneArea{}, cells.allowed)) : cells.allowed;
  const auto scene = graph.add(ops::JudgeScene{}, frame, area, model, last_scene);
  const BackgroundRules rules{options.history_frames, options.shadows == Shadows::keep ? 1 : 0.28F};
  const auto [evidence, strong_evidence, fresh_evidence, next_model] =
      graph.add(ops::AdaptBackground{rules}, frame, last_mask, last_moving, model, scene);
  graph.carry(model, next_model);
  graph.carry(last_scene, scene);

  // Neighbours vote. What is solid over 13 cells each way is strong too, since ripples and leaves are not.
  const auto blurred = graph.add(GaussianBlur<std::uint8_t>{1.0F}, evidence);
  const auto weak = graph.add(PackMask{math::weak_foreground}, blurred);
  const auto distinct = graph.add(PackMask{math::strong_foreground},
                                  graph.add(GaussianBlur<std::uint8_t>{1.2F}, strong_evidence));
  const auto strong =
      graph.add(ops::CombineMasks{ops::CombineMasks::either}, distinct, graph.add(ErodeMask{6}, weak));
  const auto solid = motion::add_clean_up(graph, cells, weak, options.clean_up);
  const motion::Objects objects = motion::add_objects(graph, cells, solid, strong, options.clean_up);
  graph.carry(last_mask, objects.kept);

  // An object moves as long as some of it has only just come. Drift takes about 15 frames to show, so it is
  // looked for as many cells around, and parts with so small a gap move together.
  const auto fresh = graph.add(PackMask{math::strong_foreground}, fresh_evidence);
  const auto moving = graph.add(ops::FindRegions{.frame = size, .max_regions = 0, .cells_per_strong = 170},
                                graph.add(DilateMask{8}, objects.kept), fresh);
  graph.carry(last_moving, graph.add(DilateMask{7}, std::get<0>(moving)));
  return {{objects.mask, objects.list, blurred, weak},
          cells.level == 0 ? evidence : graph.add(Resize<std::uint8_t>{image.shape}, evidence)};
}

}  // namespace marey
