// The records with which `motion` weighs its evidence, shared by host and device.
#pragma once

#include "cl_kernels/records/motion.h"

RECORDS_BEGIN

/// A key frame is stored every third frame. The newest waits, and the two before it are compared.
enum { key_frame_count = 3, key_frame_period = 3 };

typedef struct {
  Homography key_from_frame[key_frame_count];  ///< Newest first, in pixels of their own level.
  float gains[key_frame_count];                ///< The frame's exposure over theirs.
  int age;  ///< Frames since the camera was unknown; it wraps within a period.
} KeyFrames;

typedef struct {
  int level, fine_level;  ///< Of the cells, and of the key frames.
  float min_change;       ///< In grey levels.
  float slack;            ///< The misalignment that is forgiven.
} MotionRules;

/// In an image of fine changes: the cell has a sharp detail that stays put in the frame while the camera
/// moves.
enum { pinned_detail = 255 };

/// A cell's overlay state. Below `overlay_step`: for how many frames it has had a pinned detail. In those
/// steps: how many cells further the nearest overlay or black bar reaches.
enum { overlay_step = 16 };

enum { border_layers = 18, max_motion_tiles = 256 };

/// Something on the image's border that moves as one, and not with the camera: scenery at another depth.
typedef struct {
  float x, y;   ///< Where on the border.
  float u, v;   ///< Its flow, less the camera's.
  float speed;  ///< The length of that; 0 if there is no such thing.
} BorderLayer;

/// The depth of black bars: left, right, above and below.
typedef struct {
  int depths[4];
} Bars;

/// What a frame's motion is like at large. All lengths are in cells.
typedef struct {
  Bars bars;
  BorderLayer layers[border_layers];
  float restlessness;                   ///< The mean speed that neither the camera nor a layer explains.
  float clutter;                        ///< The mean fine change.
  float far_speeds[max_motion_tiles];   ///< For each tile: the highest such speed, fading with its distance.
  float near_speeds[max_motion_tiles];  ///< The highest within two tiles.
} MotionSurvey;

RECORDS_END
