// Corners and tracks. This compiles as C++ and as OpenCL C, with one layout.
#pragma once

#ifndef __OPENCL_C_VERSION__
namespace marey {
#endif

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

#ifndef __OPENCL_C_VERSION__
}  // namespace marey
#endif
