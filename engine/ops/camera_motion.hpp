#pragma once

#include "cl_kernels/math/camera_motion.h"
#include "cl_kernels/records/motion.h"
#include "engine/limits.hpp"
#include "engine/ops/binding.hpp"
#include "host_tasks/motion.hpp"
#include "marey/motion.hpp"

namespace marey::ops {

/// The camera's motion between two frames, as the model that most of the tracks agree with.
struct FitCameraMotion {
  static constexpr auto name = "camera";
  /// For the homography in pixels, the gain, the inliers and the status.
  static constexpr std::array agreement{Agreement::bounded(0.01), Agreement::bounded(1e-4),
                                        Agreement::exact(), Agreement::exact()};

  Size frame;
  CameraModel model = CameraModel::homography;
  float inlier_px = 1.5F;
  std::uint32_t seed = 0;

  [[nodiscard]] Plan<Record<CameraMotion>> plan(Capacity tracks) const {
    require_range(name, "the frame's width", frame.width, 1, max_image_side);
    require_range(name, "the inlier distance", inlier_px, 0.05, 100);
    if (model == CameraModel::fixed) throw Error("camera: a fixed camera has no motion to fit");
    return {std::int64_t{math::camera_hypotheses} * tracks.capacity, {}};
  }

  void on_host(HostContext& host, Tracks::ConstView tracks, CameraMotion& camera) const {
    camera = ON_BEST_ISA(host::fit_camera_motion, host, tracks, fit());
  }

  void on_device(DeviceContext& device, OnDevice<Tracks> tracks,
                 OnDevice<Record<CameraMotion>> camera) const {
    const Program program = kernel_file("camera_motion.cl");
    const auto hypotheses = device.scratch<Homography>(math::camera_hypotheses);
    const auto votes = device.scratch<int>(math::camera_hypotheses);
    device.launch(program, "score_hypotheses", Grid::of_groups(math::camera_hypotheses, 256), tracks, fit(),
                  hypotheses, votes);
    device.launch(program, "refine_winner", Grid::of_groups(1, 256), tracks, fit(), hypotheses, votes,
                  camera);
  }

 private:
  [[nodiscard]] CameraFit fit() const {
    const auto width = static_cast<float>(frame.width);
    const auto height = static_cast<float>(frame.height);
    const float per_pixel = 2 / std::max(width, height);
    const float tolerance = inlier_px * per_pixel;
    return {width / 2, height / 2, per_pixel, tolerance * tolerance, model == CameraModel::homography ? 1 : 0,
            seed};
  }
};

/// The motion of a fixed camera: none, and unknown in the first frame, which has no predecessor.
/// It takes its own previous result to tell the two apart.
struct FixedCameraMotion {
  static constexpr auto name = "camera";

  [[nodiscard]] static Plan<Record<CameraMotion>> plan(NoShape /*previous*/) { return {1, {}}; }
  static void on_host(HostContext& /*host*/, const CameraMotion& previous, CameraMotion& camera) {
    const bool is_first = previous.gain == 0;  // State begins as zeros.
    camera = {math::shift_by(0, 0), 1, 0, is_first ? camera_unknown : camera_fixed};
  }
};

}  // namespace marey::ops
