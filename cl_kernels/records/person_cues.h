// What the keypoint detector has found of one person in one frame, as the tracker's cues read it. Lengths are
// in metres.
#pragma once

#include "cl_kernels/records/portable.h"

RECORDS_BEGIN

enum { marker_count = 19, max_cue_views = 32, max_obstacles = 112 };

/// Where the detector sees a keypoint on this person's body: a point that moves with a joint.
typedef struct {
  int joint;
  float offset[3];
  float slide;  ///< How much more its position varies along the joint's z axis than across, in variance.
} Marker;

/// The line on which a view has seen a keypoint. Its weight is 0 if it has not.
typedef struct {
  float origin[3], direction[3];
  float weight;
} KeypointRay;

/// A capsule of someone else's body.
typedef struct {
  float from[3], to[3];
  float radius;
} Obstacle;

/// Maps a view's pixel (x, y, 1) to one of the network's mask.
typedef struct {
  int has_mask;
  float rows[2][3];
} MaskPlace;

typedef struct {
  float spread;  ///< By which a ray usually misses its marker.
  Marker markers[marker_count];
  KeypointRay rays[max_cue_views][marker_count];
  MaskPlace masks[max_cue_views];
  uint ignored_views;  ///< A bit for each view whose silhouettes do not show the person.
  int obstacle_count;
  Obstacle obstacles[max_obstacles];
} PersonCues;

RECORDS_END
