// A cost volume has a byte for each pixel and each level, which is a disparity or a plane of depth.
#pragma once

#include "cl_kernels/records/portable.h"

RECORDS_BEGIN

enum {
  most_level_cost = 128,
  most_penalty = 127,  ///< So that a path's cost fits a byte, and so do two paths' penalties.
  absent_cost = 255,   ///< Of the levels that only pad a pixel's run.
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

/// Planes that face the first camera, evenly spaced in inverse depth.
typedef struct {
  float first;  ///< The inverse depth of level 0, the farthest.
  float step;
  int views;  ///< With the first.
} Sweep;

typedef struct {
  Sweep sweep;
  int least_confidence;  ///< Below it, the depth is 0.
  int shadow_grey;       ///< Below it, confidence falls with the pixel's grey.
} DepthRule;

RECORDS_END
