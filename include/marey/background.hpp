// Background subtraction: what does not belong to a fixed camera's scene.
#pragma once

#include "marey/motion.hpp"

namespace marey {

enum class Shadows { ignore, keep };

struct BackgroundOptions {
  static constexpr int max_history = 10000;

  int history_frames = 500;  ///< What stays put becomes background after about a fifth of this.
  Shadows shadows = Shadows::ignore;
  CleanUpOptions clean_up{.close_cells = 3, .open_cells = 1, .min_area_cells = 30};
};

struct BackgroundValues : ObjectValues {
  Value<GreyImage> evidence;  ///< Before the clean-up: a soft silhouette.
};

/// Learns the background from the frames, and follows the objects in front of it. With a `mask`, they lie
/// where that is not 0, and the light is measured there too if it is a third of the picture or more.
BackgroundValues add_background(Graph& graph, const Value<ColourImage>& image,
                                const BackgroundOptions& options = {},
                                const std::optional<Value<GreyImage>>& mask = std::nullopt);

}  // namespace marey
