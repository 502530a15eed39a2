// The graph of `motion`: what moves in front of a camera that may itself be moving.
#pragma once

#include "engine/motion/tracking.hpp"
#include "engine/ops/camera_motion.hpp"
#include "engine/ops/objects.hpp"

namespace marey {

/// The mask is found on a grid of cells: the pyramid level whose shorter side is under 400. So one set
/// of sizes in cells serves every resolution.
struct MotionOptions {
  CameraModel camera = CameraModel::homography;
  DetectorOptions detector;
  TrackingOptions tracking;
  float inlier_px = 1.5F;
  float least_change_grey = 4;
  float slack_cells = 1.25F;
  int close_cells = 5;
  int open_cells = 2;
  int least_area_cells = 40;
  int memory_frames = 10;
  std::uint32_t seed = 0;
};

struct MotionValues {
  Value<Record<CameraMotion>> camera;
  Value<GreyImage> mask;
  Value<MovingObjects> objects;
  std::optional<Value<Tracks>> tracks;  ///< None for a fixed camera.
};

MotionValues add_motion(Graph& graph, const Value<GreyImage>& frame, const MotionOptions& options);

}  // namespace marey
