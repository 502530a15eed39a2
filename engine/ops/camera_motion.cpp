#include "engine/ops/camera_motion.hpp"

#include "cl_kernels/math/camera_motion.h"
#include "engine/limits.hpp"
#include "engine/ops/binding.hpp"
#include "host_tasks/motion.hpp"

namespace marey::ops {
namespace {

CameraFit fit_of(const FitCameraMotion& op) {
  const auto width = static_cast<float>(op.frame.width);
  const auto height = static_cast<float>(op.frame.height);
  const float per_pixel = 2 / std::max(width, height);
  const float tolerance = op.inlier_px * per_pixel;
  return {
      width / 2, height / 2, per_pixel, tolerance * tolerance, op.model == CameraModel::homography ? 1 : 0,
      op.seed};
}

}  // namespace

Plan<Record<CameraMotion>> FitCameraMotion::plan(Capacity tracks) const {
  require_range(name, "the frame's width", frame.width, 1, max_image_side);
  require_range(name, "the inlier distance", inlier_px, 0.05, 100);
  if (model == CameraModel::fixed) throw Error("camera: a fixed camera has no motion to fit");
  return {std::int64_t{math::camera_hypotheses} * tracks.capacity, {}};
}

void FitCameraMotion::on_host(HostContext& host, Tracks::ConstView tracks, CameraMotion& camera) const {
  camera = ON_BEST_ISA(host::fit_camera_motion, host, tracks, fit_of(*this));
}

void FitCameraMotion::on_device(DeviceContext& device, OnDevice<Tracks> tracks,
                                OnDevice<Record<CameraMotion>> camera) const {
  const Program program = kernel_file("camera_motion.cl");
  const auto hypotheses = device.scratch<Homography>(math::camera_hypotheses);
  const auto votes = device.scratch<int>(math::camera_hypotheses);
  device.launch(program, "score_hypotheses", Grid::of_groups(math::camera_hypotheses, 256), tracks,
                fit_of(*this), hypotheses, votes);
  device.launch(program, "refine_winner", Grid::of_groups(1, 256), tracks, fit_of(*this), hypotheses, votes,
                camera);
}

void FixedCameraMotion::on_host(HostContext& /*host*/, const CameraMotion& previous, CameraMotion& camera) {
  const bool is_first = previous.gain == 0;  // State begins as zeros.
  camera = {math::shift_by(0, 0), 1, 0, is_first ? camera_unknown : camera_fixed};
}

}  // namespace marey::ops
