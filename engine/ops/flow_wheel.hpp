// Flow as a picture.
#pragma once

#include "cl_kernels/math/flow_wheel.h"
#include "engine/ops/binding.hpp"
#include "host_tasks/overlay.hpp"
#include "marey/flow.hpp"

namespace marey::ops {

/// Follows the length that all but a hundredth of the flow stays below, from the last frame's scale.
struct MeasureFlow {
  static constexpr auto name = "measure_flow";
  /// Rounding may tip a sample into the next bin, which is 1% longer.
  static constexpr auto agreement = Agreement::bounded(2);

  int settling_frames = 1;  ///< So many frames set the scale outright.

  [[nodiscard]] static Plan<Record<FlowScale>> plan(Size flow, NoShape /*last*/) { return {flow.area(), {}}; }

  void on_host(HostContext& /*host*/, FlowImage::ConstView flow, const FlowScale& last,
               FlowScale& next) const {
    next = math::next_flow_scale(last, ON_BEST_ISA(host::longest_flow_bin, flow), settling_frames);
  }

  void on_device(DeviceContext& device, OnDevice<FlowImage> flow, OnDevice<Record<FlowScale>> last,
                 OnDevice<Record<FlowScale>> next) const {
    device.launch(kernel_file("flow_wheel.cl"), name, Grid::of_groups(1, 256), flow, flow.shape, last,
                  settling_frames, next);
  }
};

/// The colour wheel. It is black where `valid` is 0, unless that has another size than the flow.
struct PaintFlow {
  static constexpr auto name = "paint_flow";
  static constexpr auto agreement = Agreement::bounded(1);

  [[nodiscard]] static Plan<ColourImage> plan(Size flow, NoShape /*scale*/, Size /*valid*/) {
    return {flow.area(), {flow}};
  }

  static void on_host(HostContext& /*host*/, FlowImage::ConstView flow, const FlowScale& scale,
                      GreyImage::ConstView valid, ColourImage::View picture) {
    ON_BEST_ISA(host::paint_flow, flow, scale.full_px,
                valid.size == flow.size ? valid : GreyImage::ConstView{}, picture);
  }

  static void on_device(DeviceContext& device, OnDevice<FlowImage> flow, OnDevice<Record<FlowScale>> scale,
                        OnDevice<GreyImage> valid, OnDevice<ColourImage> picture) {
    const int pixels = static_cast<int>(flow.shape.area());
    device.launch(kernel_file("flow_wheel.cl"), name, Grid::in_any_groups(pixels, 256), flow, pixels, scale,
                  valid, valid.shape == flow.shape ? 1 : 0, picture);
  }
};

}  // namespace marey::ops
