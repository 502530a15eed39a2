// The camera's own motion, and what moves in front of it.
#pragma once

#include "marey/masks.hpp"
#include "marey/tracking.hpp"

namespace marey {

enum class CameraModel {
  homography,  ///< Robust: pans, zooms, rolls and tilts.
  dominant,    ///< The one flow vector that most tracks share.
  fixed,       ///< No motion, and so no tracks to measure it.
};

struct CameraMotionOptions {
  CameraModel model = CameraModel::homography;
  DetectorOptions detector{.corners = {.most = 1500}};
  TrackingOptions tracking{};
  float inlier_px = 1.5F;  ///< How closely a track must follow the camera.
  std::uint32_t seed = 0;
};

struct CameraMotionValues {
  Value<Record<CameraMotion>> camera;  ///< Unknown in the first frame.
  Value<Pyramid> pyramid;
  std::optional<Value<Corners>> corners;  ///< None for a fixed camera.
  std::optional<Value<Tracks>> tracks;    ///< Likewise.
};

/// The camera's motion since the previous frame, fitted to tracked corners. With a `mask`, those are taken
/// only where it is not 0.
CameraMotionValues add_camera_motion(Graph& graph, const Value<GreyImage>& frame,
                                     const CameraMotionOptions& options = {},
                                     const std::optional<Value<GreyImage>>& mask = std::nullopt);

using MovingObjects = List<MovingObject>;

/// Sizes are in cells: the pixels of a pyramid level that has a few hundred rows.
struct CleanUpOptions {
  int close_cells = 2;  ///< The radius of the closing.
  int open_cells = 0;   ///< The radius of the opening.
  int min_area_cells = 6;
  int memory_frames = 10;             ///< How long an unseen object keeps its id.
  bool needs_strong_evidence = true;  ///< A hundredth of a region must be beyond doubt.
};

struct ObjectValues {
  Value<GreyImage> mask;  ///< 0 or 255, at the frame's size.
  Value<MovingObjects> objects;
  Value<GreyImage> cells;   ///< The evidence of motion in each cell.
  Value<BitMask> raw_mask;  ///< Of cells, before the clean-up.
};

enum class MotionPreset {
  fast,  ///< Rough flow, and a few steps towards the cut.
  best,  ///< Flow for every cell, and the full cut.
};

struct MotionOptions {
  MotionPreset preset = MotionPreset::fast;
  CameraMotionOptions camera{};
  float min_change_grey = 4;  ///< The least change that is motion.
  float slack_cells = 1.25F;  ///< The misalignment that is tolerated.
  CleanUpOptions clean_up{};
};

struct MotionValues : ObjectValues, CameraMotionValues {};

/// Moving objects with lasting ids, from a camera that may itself be moving. With a `mask`, they lie
/// where that is not 0, and the camera is measured there too if it is a third of the picture or more.
MotionValues add_motion(Graph& graph, const Value<GreyImage>& frame, const MotionOptions& options = {},
                        const std::optional<Value<GreyImage>>& mask = std::nullopt);

/// The same, with outlines that follow the frame's colours too.
MotionValues add_colour_motion(Graph& graph, const Value<ColourImage>& frame,
                               const MotionOptions& options = {},
                               const std::optional<Value<GreyImage>>& mask = std::nullopt);

}  // namespace marey
