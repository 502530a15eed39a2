#pragma once

#include "cl_kernels/math/pyramid.h"
#include "cl_kernels/records/motion.h"
#include "engine/ops/binding.hpp"
#include "host_tasks/motion.hpp"
#include "marey/pyramid.hpp"

namespace marey::ops {

/// Evidence of motion at one pyramid level, in quarters of a grey level: the difference from the previous
/// frame, warped and scaled by the camera's motion, less what a slight misalignment would explain.
/// It is zero where the previous frame did not see the scene, and wherever the camera's motion is unknown.
struct CompensatedDifference {
  static constexpr auto name = "difference";
  static constexpr auto agreement = Agreement::statistical(1, 0.999);

  int level = 0;
  float slack_px = 1.25F;  ///< In pixels of that level, for a camera that moves.

  [[nodiscard]] Plan<GreyImage> plan(PyramidShape previous, PyramidShape current, NoShape /*camera*/) const {
    require_same_size(name, previous.size, current.size);
    require_range(name, "the level", level, 0, std::min(previous.levels, current.levels));
    return {current.size_at(level).area(), {current.size_at(level)}};
  }

  void on_host(HostContext& /*host*/, Pyramid::ConstView previous, Pyramid::ConstView current,
               const CameraMotion& camera, GreyImage::View evidence) const {
    ON_BEST_ISA(host::difference, previous[level], current[level], level, camera, slack_px, evidence);
  }

  void on_device(DeviceContext& device, OnDevice<Pyramid> previous, OnDevice<Pyramid> current,
                 OnDevice<Record<CameraMotion>> camera, OnDevice<GreyImage> evidence) const {
    const auto [width, height] = current.shape.size;
    device.launch(kernel_file("difference.cl"), "difference", Grid::covering(evidence.shape, {32, 8}),
                  previous, current, math::pyramid_level(width, height, level), level, camera, slack_px,
                  evidence);
  }
};

}  // namespace marey::ops
