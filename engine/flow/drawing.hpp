// Visualising flow.
#pragma once

#include "cl_kernels/records/flow.h"
#include "engine/images.hpp"

namespace marey::flow {

/// Middlebury's colour wheel: the hue is the direction, and the saturation grows with the length.
class FlowPainter {
 public:
  /// `full_px` is the length at full saturation. With 0 it follows the flow, slowly enough not to flicker.
  explicit FlowPainter(float full_px) : full_px_(full_px), adapts_(full_px == 0) {}

  /// `valid` may have no data; where it is 0 the picture is black. It lasts until the next call.
  ImageView<const Bgr> paint(ImageView<const FlowVector> flow, ImageView<const uchar> valid);

 private:
  float full_px_;
  bool adapts_;
  std::vector<Bgr> pixels_;
};

/// Tints a frame with such a picture, and draws the flow on a grid of arrows.
void draw_dense_flow(ImageView<Bgr> frame, ImageView<const Bgr> painted, ImageView<const FlowVector> flow);

}  // namespace marey::flow
