// The records of background subtraction, shared by host and device.
#pragma once

#include "cl_kernels/records/portable.h"

RECORDS_BEGIN

/// The model has a word for each of its cells in each of these planes. A colour has blue in its lowest byte.
enum {
  colour_samples = 12,          ///< The first planes: colours that the cell has shown.
  mean_plane = colour_samples,  ///< Its mean colour.
  newcomer_plane,  ///< The colour of what covers it, or last did; above, its calm frames at first.
  recent_plane,    ///< Its mean over the last dozen frames; above, how far that usually is from the other, in
                   ///< 1/4 levels.
  counts_plane,    ///< Its age in frames; above, for how many quarter frames that colour has stayed.
  noise_plane,     ///< Its mean distance from the samples in 1/256 levels; above, its mean evidence.
  background_planes
};

/// The model reaches `margin` cells beyond the frame on each side, for a camera that shakes.
typedef struct {
  int width, height;  ///< Of the frame, in cells.
  int margin;
  int pitch, rows;  ///< Of a plane.
  int step;         ///< The cells to a side of a thumbnail's pixel.
} BackgroundLayout;

typedef struct {
  int history;
  float shadow;  ///< The evidence of what is only darker, from 0 to 1.
} BackgroundRules;

enum { scene_restarts, scene_learns, scene_waits };

/// How a frame relates to the model.
typedef struct {
  int x, y;            ///< Where its first cell lies in the model, less the margin.
  int last_x, last_y;  ///< The same for the frame before.
  float gains[3];      ///< The frame's blue, green and red over the model's, measured from the pivot.
  float pivot;         ///< Black, or white for a fade to white.
  int action;
  int frame;          ///< Counted from 1.
  int doubts;         ///< How many frames in a row have been unlike the model.
  float usual_share;  ///< Of the points that the model has lately not explained.
} SceneState;

RECORDS_END
