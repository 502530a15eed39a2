// The motion operations' settings and intermediate records, shared by host and device.
#pragma once

#include "cl_kernels/records/motion.h"

RECORDS_BEGIN

enum { corner_bins = 4096 };

enum { max_corner_rounds = 24 };

/// The counters that the corner-selection kernels share.
typedef struct {
  uint best_score;
  uint queued[max_corner_rounds + 1];  ///< The number of undecided peaks before each round.
  uint accepted;
  uint ranked;
  uint bins[corner_bins + 1];  ///< Accepted peaks by score: first their counts, then where each bin begins.
} CornerTally;

typedef struct {
  int blocks_x, blocks_y;
  int reach;  ///< The minimum distance in blocks.
  float distance2;
  float quality;
} CornerSelection;

typedef struct {
  int levels;
  int iterations;
  float least_texture;      ///< The minimum eigenvalue, in squared grey levels per pixel.
  float least_correlation;  ///< Between a patch and its match.
  float most_return_px;     ///< The forward-backward check's tolerance; 0 switches it off.
} LkSettings;

typedef struct {
  float centre_x, centre_y, per_pixel;
  float tolerance2;  ///< The inlier distance, scaled and squared.
  int projective;    ///< Fit a homography. Otherwise a translation for tracks, or an affine map for matches.
  uint seed;
} CameraFit;

/// The image is cut into this many tiles a side, so that votes on the camera's motion count area.
enum { camera_tiles_across = 16, camera_tiles = camera_tiles_across * camera_tiles_across };

/// What the fit of the camera's motion remembers.
typedef struct {
  Homography motion;  ///< The last one, in the fit's coordinates.
  int status;
  float dissent[camera_tiles];  ///< The share of each tile's tracks that have lately not followed the camera.
} CameraHistory;

typedef struct {
  int width, height;
  int words;  ///< Per row.
} MaskSize;

typedef struct {
  int level;
  int frame_width, frame_height;
  int min_area;
  int cells_per_strong;  ///< A region needs a strong cell for each so many; 0 asks for one in all.
} RegionRules;

/// A region's totals, kept at its root. All are in pixels of the frame, except the two counts of cells.
typedef struct {
  int left, top, right, bottom;
  int area;
  int cells, strong_cells;
} RegionSums;

RECORDS_END
