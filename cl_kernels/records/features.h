#pragma once

#include "cl_kernels/records/portable.h"

RECORDS_BEGIN

enum {
  octave_layers = 3,                  ///< In which keypoints are sought.
  octave_levels = octave_layers + 3,  ///< Blurred images.
  min_octave_side = 12,
  max_level_blur = 11,
  descriptor_length = 128,
  max_orientations = 4,
  strength_bins = 4096
};

typedef struct {
  int width, height;  ///< Of the image.
  int doubling;       ///< 1 if the first octave has twice its size, else 0.
} ScaleSpaceLayout;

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
  float x, y;
  float scale;     ///< The blur at which it stands out, in pixels.
  float angle;     ///< Radians from x towards y.
  float strength;  ///< The difference of Gaussians, where white is 1.
  int level;       ///< Counted through all octaves.
} Keypoint;

typedef struct {
  int count;
  float angles[max_orientations];
} Orientations;

/// Four rows of four cells of eight directions, in the order of Lowe's program, OpenCV and COLMAP.
typedef struct {
  uchar bins[descriptor_length];
} Descriptor;

typedef struct {
  int from, to;
  int nearest, second;  ///< Squared distances.
  int is_mutual;        ///< No other descriptor of the first image is nearer to `to`.
} Match;

/// How far a tile of the first image lies from where a map puts it, in that image's pixels.
typedef struct {
  float dx, dy;
  float xx, xy, yy;  ///< The inverse of its covariance, up to a factor; 0 for a tile that tells nothing.
} TileShift;

RECORDS_END
