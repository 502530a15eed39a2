#pragma once

#include "cl_kernels/records/portable.h"
#include "include/marey/records.h"

RECORDS_BEGIN

enum {
  octave_layers = 3,                  ///< In which keypoints are sought.
  octave_levels = octave_layers + 3,  ///< Blurred images.
  min_octave_side = 12,
  max_level_blur = 11,
  max_orientations = 4,
  strength_bins = 4096
};

/// Every octave is centred on the image, so that turning the image turns its features exactly.
typedef struct {
  int index;
  int width, height;
  int pitch;   ///< Floats from one row to the next.
  int offset;  ///< Of its first level. The others follow without a gap.
  float step;  ///< Pixels of the image for each of its own.
  float origin_x, origin_y;
} Octave;

typedef struct {
  int radius;
  float weights[max_level_blur + 1];  ///< From the centre out.
} Blur;

typedef struct {
  float contrast;    ///< The least strength.
  float edge_ratio;  ///< The most that one curvature may be of the other.
} KeypointRule;

typedef struct {
  int count;
  float angles[max_orientations];
} Orientations;

/// How far a tile of the first image lies from where a map puts it, in that image's pixels.
typedef struct {
  float dx, dy;
  float xx, xy, yy;  ///< The inverse of its covariance, up to a factor; 0 for a tile that tells nothing.
} TileShift;

RECORDS_END
