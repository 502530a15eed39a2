// Pixels, and the records that the building blocks give. This compiles as C++ and as OpenCL C, with one
// layout.
#pragma once

#ifndef __OPENCL_C_VERSION__
namespace marey {
#endif

typedef struct {
  unsigned char blue, green, red;
} Bgr;

typedef struct {
  float blue, green, red;
} FloatBgr;

enum { grey_levels = 256 };

typedef struct {
  short x, y;
} Gradient;

enum GradientPart { gradient_length, gradient_x, gradient_y };

/// Where in the source an output pixel is taken from.
typedef struct {
  float x, y;
} SourcePoint;

/// Maps (x, y, 1) in pixels. The centre of the first pixel is (0, 0).
typedef struct {
  float h[9];  ///< Row by row.
} Homography;

enum CameraStatus { camera_unknown, camera_ok, camera_fixed };

typedef struct {
  Homography current_from_previous;  ///< The identity unless the status is `camera_ok`.
  float gain;                        ///< The change of exposure since the previous frame.
  int inliers;
  int status;  ///< A `CameraStatus`.
} CameraMotion;

/// A connected region of a mask: its bounding box and its area, in pixels.
typedef struct {
  int x, y, width, height;
  int area;
} Region;

typedef struct {
  int id;
  Region region;       ///< Where it was last seen.
  float dx, dy;        ///< Its centre's step per frame, smoothed.
  int frames_missing;  ///< 0 when it is in this frame's mask.
} MovingObject;

/// A pixel of the first image lies at (x + u, y + v) in the second.
typedef struct {
  float u, v;
} FlowVector;

/// Flow at one pyramid level, in that level's pixels: a plane of u, then one of v.
typedef struct {
  int width, height;
  int pitch;  ///< A multiple of 32.
  int level;
} FieldLayout;

typedef struct {
  int width, height;  ///< Of the image.
  int doubling;       ///< 1 if the first octave has twice its size, else 0.
} ScaleSpaceLayout;

typedef struct {
  float x, y;
  float scale;     ///< The sigma at which it was detected, in pixels.
  float angle;     ///< Radians from x towards y.
  float strength;  ///< The difference of Gaussians, where white is 1.
  int level;       ///< Counted through all octaves.
} Keypoint;

enum { descriptor_length = 128 };

/// Four rows of four cells of eight directions, in the order of Lowe's program, OpenCV and COLMAP.
typedef struct {
  unsigned char bins[descriptor_length];
} Descriptor;

typedef struct {
  int from, to;         ///< Indices into the two lists of descriptors.
  int nearest, second;  ///< Squared distances.
  int is_mutual;        ///< No other descriptor of the first image is nearer to `to`.
} Match;

typedef struct {
  int inliers;   ///< Mutual matches within the tolerance; 0 if there is no map.
  int evidence;  ///< Inliers whose orientation also fits the map, counting each position once.
} MapSupport;

#ifndef __OPENCL_C_VERSION__
}  // namespace marey
#endif
