// A cost volume has a byte for each pixel and each level, which is a disparity or a plane of depth.
#pragma once

#include "cl_kernels/records/portable.h"

RECORDS_BEGIN

enum {
  max_level_cost = 128,
  max_penalty = 127,  ///< So that a path's cost fits a byte, and so do two paths' penalties.
  absent_cost = 255,  ///< Of the levels that only pad a pixel's run.
  no_rival = 4095
};

/// The rows of an image whose costs are held at one time. Those outside the kept ones only lead paths in.
typedef struct {
  int width, height;  ///< Of the image.
  int top, rows;
  int first_kept, kept_rows;
  int levels;
} Band;

typedef struct {
  int paths;  ///< 0, 4 or 8.
  int step;   ///< The penalty for a change of one level.
  int jump;   ///< For a larger one, where the image has no edge.
} Smoothness;

/// The level with the least total: its costs along all paths.
typedef struct {
  short level;
  short total;
  short below, above;  ///< The totals of its neighbours; `no_rival` at the ends.
  short rival;         ///< The least total of all other levels.
  short cost;          ///< The pixel's own, at this level.
} Pick;

enum { census_cost, sad_cost, ncc_cost };

typedef struct {
  int kind;
  int radius;
  int first_disparity;
  int gain;  ///< The mean of a window's terms is multiplied by this.
} StereoCost;

/// How the right image of a pair lies off the left one's rows. At (u, v) from the image's centre, it shows a
/// point `shift + roll * u + zoom * v` rows too low.
typedef struct {
  float shift;
  float roll;  ///< Radians.
  float zoom;  ///< The scale, less 1.
} RowOffset;

enum {
  block_side = 8,
  max_block_distance = 28,  ///< Of a block from the same one in another image, in bits out of 128.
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
  int views;  ///< With the first.
} Sweep;

typedef struct {
  Sweep sweep;
  int min_confidence;  ///< Below it, the depth is 0.
  int shadow_grey;     ///< Below it, confidence falls with the pixel's grey.
} DepthRule;

RECORDS_END
