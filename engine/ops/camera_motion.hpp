#pragma once

#include "cl_kernels/records/motion.h"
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

  [[nodiscard]] Plan<Record<CameraMotion>> plan(Capacity tracks) const;
  void on_host(HostContext& host, Tracks::ConstView tracks, CameraMotion& camera) const;
  void on_device(DeviceContext& device, OnDevice<Tracks> tracks, OnDevice<Record<CameraMotion>> camera) const;
};

/// The motion of a fixed camera: none, and unknown in the first frame, which has no predecessor.
/// It takes its own previous result to tell the two apart.
struct FixedCameraMotion {
  static constexpr auto name = "camera";

  [[nodiscard]] static Plan<Record<CameraMotion>> plan(NoShape /*previous*/) { return {1, {}}; }
  static void on_host(HostContext& host, const CameraMotion& previous, CameraMotion& camera);
};

}  // namespace marey::ops
