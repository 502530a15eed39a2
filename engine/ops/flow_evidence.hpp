#pragma once

#include "cl_kernels/math/pyramid.h"
#include "cl_kernels/records/motion.h"
#include "engine/ops/binding.hpp"
#include "engine/ops/flow.hpp"
#include "host_tasks/moving_objects.hpp"

namespace marey::ops {

/// Keeps a `CompensatedDifference` only where dense flow departs from the camera's motion, and averages it
/// with the previous frame's result along that flow. The field leads from the current frame to the previous.
struct WeighByFlow {
  static constexpr auto name = "flow_evidence";
  static constexpr auto agreement = Agreement::bounded(1);

  [[nodiscard]] static Plan<GreyImage> plan(PyramidShape previous, PyramidShape current, NoShape /*camera*/,
                                            NoShape /*earlier_camera*/, FieldShape field, Size differences,
                                            Size carried) {
    for (const Size frame : {previous.size, field.frame}) require_same_size(name, frame, current.size);
    for (const Size cells : {differences, carried}) require_same_size(name, cells, field.size());
    require_range(name, "the level", field.level, 0, std::min(previous.levels, current.levels));
    return {differences.area(), {differences}};
  }

  static void on_host(HostContext& /*host*/, Pyramid::ConstView previous, Pyramid::ConstView current,
                      const CameraMotion& camera, const CameraMotion& earlier_camera,
                      FlowField::ConstView field, GreyImage::ConstView differences,
                      GreyImage::ConstView carried, GreyImage::View evidence) {
    ON_BEST_ISA(host::weigh_by_flow, {current[field.layout.level], previous[field.layout.level]}, camera,
                earlier_camera, field, differences.data, carried.data, evidence);
  }

  static void on_device(DeviceContext& device, OnDevice<Pyramid> previous, OnDevice<Pyramid> current,
                        OnDevice<Record<CameraMotion>> camera, OnDevice<Record<CameraMotion>> earlier_camera,
                        OnDevice<FlowField> field, OnDevice<GreyImage> differences,
                        OnDevice<GreyImage> carried, OnDevice<GreyImage> evidence) {
    const auto [width, height] = current.shape.size;
    device.launch(kernel_file("flow_evidence.cl"), "weigh_by_flow",
                  Grid::in_any_groups(evidence.shape, {32, 8}), previous, current,
                  math::pyramid_level(width, height, field.shape.level), camera, earlier_camera, field,
                  field.shape.layout(), differences, carried, evidence);
  }
};

}  // namespace marey::ops
