#include "engine/ops/difference.hpp"

#include "cl_kernels/math/pyramid.h"
#include "engine/ops/binding.hpp"
#include "host_tasks/motion.hpp"

namespace marey::ops {

Plan<GreyImage> CompensatedDifference::plan(PyramidShape previous, PyramidShape current,
                                            NoShape /*camera*/) const {
  require_same_size(name, previous.size, current.size);
  require_range(name, "the level", level, 0, std::min(previous.levels, current.levels));
  return {current.size_at(level).area(), {current.size_at(level)}};
}

void CompensatedDifference::on_host(HostContext& /*host*/, Pyramid::ConstView previous,
                                    Pyramid::ConstView current, const CameraMotion& camera,
                                    GreyImage::View evidence) const {
  ON_BEST_ISA(host::difference, previous[level], current[level], level, camera, slack_px, evidence);
}

void CompensatedDifference::on_device(DeviceContext& device, OnDevice<Pyramid> previous,
                                      OnDevice<Pyramid> current, OnDevice<Record<CameraMotion>> camera,
                                      OnDevice<GreyImage> evidence) const {
  const auto [width, height] = current.shape.size;
  device.launch(kernel_file("difference.cl"), "difference", Grid::covering(evidence.shape, {32, 8}), previous,
                current, math::pyramid_level(width, height, level), level, camera, slack_px, evidence);
}

}  // namespace marey::ops
