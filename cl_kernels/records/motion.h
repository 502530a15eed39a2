// What the motion operations hand to each other and to their callers.
#pragma once

#include "cl_kernels/records/portable.h"

RECORDS_BEGIN

typedef struct {
  float x, y;
  float score;
} Corner;

enum TrackStatus {
  track_ok,
  track_outside,       ///< It left the image.
  track_flat,          ///< Its patch has too little texture.
  track_mismatch,      ///< The best match does not look like its patch.
  track_inconsistent,  ///< Tracking back does not return to its start.
};

typedef struct {
  float x, y;    ///< An ended track keeps its last good position.
  float dx, dy;  ///< The step from the previous frame.
  float gain;    ///< Brightness of its patch over that in the previous frame.
  int id;
  int status;
  int age;  ///< Steps tracked. -1 marks a given point that has yet to meet its first frame.
} Track;

enum CameraStatus { camera_unknown, camera_ok, camera_fixed };

typedef struct {
  float h[9];  ///< Row by row.
} Homography;

typedef struct {
  Homography current_from_previous;
  float gain;  ///< The change of exposure since the previous frame.
  int inliers;
  int status;
} CameraMotion;

/// A connected region of a mask, in pixels of the frame.
typedef struct {
  int x, y, width, height;
  int area;
} Region;

/// Evidence is stored in quarters of a grey level.
enum { evidence_per_grey = 4 };

RECORDS_END
