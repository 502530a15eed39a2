#pragma once

#include "cl_kernels/records/motion.h"
#include "engine/ops/flow.hpp"

namespace marey::ops {

/// Keeps a `CompensatedDifference` only where dense flow departs from the camera's motion, and averages it
/// with the previous frame's result along that flow. The field leads from the current frame to the previous.
struct WeighByFlow {
  static constexpr auto name = "flow_evidence";
  static constexpr auto agreement = Agreement::bounded(1);

  [[nodiscard]] static Plan<GreyImage> plan(PyramidShape previous, PyramidShape current, NoShape camera,
                                            NoShape earlier_camera, FieldShape field, Size differences,
                                            Size carried);
  static void on_host(HostContext& host, Pyramid::ConstView previous, Pyramid::ConstView current,
                      const CameraMotion& camera, const CameraMotion& earlier_camera,
                      FlowField::ConstView field, GreyImage::ConstView differences,
                      GreyImage::ConstView carried, GreyImage::View evidence);
  static void on_device(DeviceContext& device, OnDevice<Pyramid> previous, OnDevice<Pyramid> current,
                        OnDevice<Record<CameraMotion>> camera, OnDevice<Record<CameraMotion>> earlier_camera,
                        OnDevice<FlowField> field, OnDevice<GreyImage> differences,
                        OnDevice<GreyImage> carried, OnDevice<GreyImage> evidence);
};

}  // namespace marey::ops
