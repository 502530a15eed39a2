// The graph of dense optical flow: one method's stages, from the coarsest pyramid level to the finest.
#pragma once

#include <optional>

#include "engine/ops/flow.hpp"
#include "marey/graph.hpp"

namespace marey {

enum class FlowMethod {
  dis,  ///< Dense inverse search with variational refinement.
  lk,   ///< Lucas-Kanade in a window around every pixel.
  hs,   ///< Horn-Schunck.
};

enum class FlowPreset { fast, balanced, best };

struct FlowOptions {
  FlowMethod method = FlowMethod::dis;
  FlowPreset preset = FlowPreset::balanced;
  float smoothness = 1;               ///< Over the method's own; for Lucas-Kanade, that is its window.
  int warps = 0;                      ///< At each level; 0 is the preset's.
  std::optional<int> finest_level{};  ///< In place of the preset's.
  bool keeps_hint = true;             ///< False where a frame has nothing to do with the one before.
};

/// How many levels the pyramids need above the image.
int flow_levels(Size frame);

struct FlowValues {
  Value<FlowField> field;  ///< At the preset's finest level.
  Value<FlowImage> flow;
  Value<FlowField> hint;  ///< State: the last frame's flow, which the search may start from.
};

/// Where each pixel of `first` lies in `second`.
FlowValues add_flow(Graph& graph, const Value<Pyramid>& first, const Value<Pyramid>& second,
                    const FlowOptions& options);

}  // namespace marey
