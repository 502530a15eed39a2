// The graph of `motion`: what moves in front of a camera that may itself be moving.
#pragma once

#include "engine/motion/objects.hpp"
#include "engine/ops/camera_motion.hpp"
#include "marey/tracking.hpp"

namespace marey {

enum class MotionPreset {
  fast,  ///< The difference of two frames.
  best,  ///< With dense flow, and evidence over time.
};

struct MotionOptions {
  MotionPreset preset = MotionPreset::fast;
  CameraModel camera = CameraModel::homography;
  DetectorOptions detector;
  TrackingOptions tracking;
  float inlier_px = 1.5F;
  float min_change_grey = 4;
  float slack_cells = 1.25F;
  CleanUpOptions clean_up;
  std::uint32_t seed = 0;
};

struct MotionValues : ObjectValues {
  Value<Record<CameraMotion>> camera;
  Value<Pyramid> pyramid;
  std::optional<Value<Corners>> corners;  ///< None for a fixed camera.
  std::optional<Value<Tracks>> tracks;    ///< Likewise.
};

MotionValues add_motion(Graph& graph, const Value<GreyImage>& frame, const MotionOptions& options);

}  // namespace marey
