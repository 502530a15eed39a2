// A cost volume has a byte for each pixel and each level, which is a disparity or a plane of depth.
#pragma once

#include "cl_kernels/records/portable.h"

RECORDS_BEGIN

enum {
  max_level_cost = 128,
  max_penalty = 127,  ///< So that a path's cost fits a byte, and so do two paths' penalties.
  absent_cost = 255,  ///< The cost of the padding levels after a pixel's real ones.
  no_rival = 4095
};

/// The rows of an image whose costs are in memory at one time. Only the kept rows give results; the others
/// let paths settle before they reach those.
typedef struct {
  int width, height;  ///< Of the image.
  int top, rows;
  int first_kept, kept_rows;
  int levels;
} Band;

typedef struct {
  int paths;  ///< 0, 4 or 8.
  int step;   ///< P1: the penalty for a change of one level.
  int jump;   ///< P2: the penalty for a larger change, where the image has no edge.
} Smoothness;

/// A pixel's best level: the one with the lowest total, which is its cost summed over all paths.
typedef struct {
  short level;
  short total;
  short below, above;  ///< The totals of its neighbours; `no_rival` at the ends.
  short rival;         ///< The lowest total of all levels that are not next to it.
  short cost;          ///< The pixel's own matching cost at this level.
} Pick;

/// The last is a census with both gradients, which needs no equal exposure.
enum { census_cost, sad_cost, ncc_cost, gradient_cost };

typedef struct {
  int kind;
  int radius;
  int first_disparity;
  int gain;  ///< The mean of a window's terms is multiplied by this.
} StereoCost;

/// The rectification error of a stereo pair. At (u, v) from the image's centre, the right image shows a point
/// `shift + roll * u + zoom * v` rows too low.
typedef struct {
  float shift;
  float roll;  ///< Radians.
  float zoom;  ///< The scale minus 1.
} RowOffset;

enum {
  block_side = 8,
  max_block_distance = 28,  ///< The largest Hamming distance, of 128 bits, at which blocks match.
  no_block_distance = 129,
  min_block_gradient = 3  ///< Below this mean step over two columns, a block is flat.
};

typedef struct {
  int width, height;
  int coarse_width, coarse_height;
  int min_disparity, max_disparity;
} BlockSearch;

typedef struct {
  short disparity;
  short distance;
} BlockMatch;

/// Planes that face the first camera, evenly spaced in inverse depth.
typedef struct {
  float first;  ///< The inverse depth of level 0, the farthest.
  float step;
  int views;  ///< Including the first camera's.
} Sweep;

typedef struct {
  Sweep sweep;
  int min_confidence;  ///< Below it, the depth is 0.
  int shadow_grey;     ///< Below it, confidence falls with the pixel's grey.
} DepthRule;

RECORDS_END
