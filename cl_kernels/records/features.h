#pragma once

#include "cl_kernels/records/portable.h"
#include "include/marey/records.h"

RECORDS_BEGIN

enum {
  octave_layers = 3,                  ///< The layers that are searched for keypoints.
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
  int offset;  ///< The offset of its first level. The others follow without a gap.
  float step;  ///< The size of its pixels, in pixels of the image.
  float origin_x, origin_y;
} Octave;

typedef struct {
  int radius;
  float weights[max_level_blur + 1];  ///< From the centre out.
} Blur;

typedef struct {
  float contrast;    ///< The minimum strength of a keypoint.
  float edge_ratio;  ///< The maximum ratio of the two principal curvatures.
} KeypointRule;

typedef struct {
  int count;
  float angles[max_orientations];
} Orientations;

/// A tile's residual shift after the homography, in pixels of the first image.
typedef struct {
  float dx, dy;
  float xx, xy, yy;  ///< The inverse covariance, up to a factor; 0 for an unusable tile.
} TileShift;

RECORDS_END
