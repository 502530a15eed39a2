// The graph of `background`: what does not belong to a fixed camera's scene.
#pragma once

#include "engine/motion/objects.hpp"
#include "engine/ops/background.hpp"

namespace marey {

enum class Shadows { ignore, keep };

struct BackgroundOptions {
  int history_frames = AdaptBackground().history_frames;
  Shadows shadows = Shadows::ignore;
  CleanUpOptions clean_up{
      .close_cells = 3, .open_cells = 1, .min_area_cells = 30, .needs_strong_evidence = false};
};

struct BackgroundValues : ObjectValues {
  Value<GreyImage> evidence;  ///< Before the clean-up: a soft silhouette.
};

/// `frame` is a set of one image.
BackgroundValues add_background(Graph& graph, const Value<ColourSet>& frame,
                                const BackgroundOptions& options);

}  // namespace marey
