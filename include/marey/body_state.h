// The body tracker's state. This compiles as C++ and as OpenCL C, with one layout.
#pragma once

#ifndef __OPENCL_C_VERSION__
namespace marey {
#endif

// A body's values are its pose (metres and radians), then its shape (metres).
enum { pose_slots = 36, shape_slots = 48, value_slots = pose_slots + shape_slots };

/// All that the tracker carries from one frame to the next. Copy it as a whole: its fields and their sizes
/// may change between releases.
typedef struct {
  float root[4];  ///< A quaternion. The root's rotation is relative to it, so no orientation is singular.
  float values[value_slots];
  float step[pose_slots];  ///< The pose's change since the previous frame.
  float boldness;          ///< Above 0 while starting: it widens the search, and stops all prediction.
  unsigned int key;        ///< The seed of the next frame's random draws.
} BodyState;

#ifndef __OPENCL_C_VERSION__
}  // namespace marey
#endif
