#include "cl_kernels/math/fine_changes.h"

// An item copies 16 pixels of each key frame.
kernel void keep_key_frames(global const uchar* pyramid, PyramidLevel fine, int fine_level,
                            global const CameraMotion* camera, global const KeyFrames* keys,
                            global const uchar* images, global KeyFrames* next, global uchar* next_images) {
  const int first = 16 * get_global_id(0), pixels = fine.width * fine.height;
  if (first == 0) *next = next_keys(followed_keys(*keys, *camera, fine_level));
  const int age = followed_age(keys->age, camera->status);
  UNROLL for (int i = 0; i < key_frame_count; ++i) {
    const int source = key_source(i, age);
    global const uchar* from = source < 0 ? pyramid + fine.offset : images + source * pixels;
    if (pixels % 16 == 0 && first < pixels) {
      *(global uint4*)(next_images + i * pixels + first) = *(global const uint4*)(from + first);
    } else {
      for (int at = first; at < min(first + 16, pixels); ++at) next_images[i * pixels + at] = from[at];
    }
  }
}

FOUR_WAVES
kernel void fine_changes(global const uchar* previous, global const uchar* current, PyramidLevel cells,
                         PyramidLevel fine, global const CameraMotion* camera, global const KeyFrames* keys,
                         global const uchar* key_images, global const int* last_mask,
                         global const uchar* overlays, MotionRules rules, global uchar* changes) {
  const int x = get_global_id(0), y = get_global_id(1), at = y * cells.width + x;
  if (x >= cells.width || y >= cells.height) return;
  int change = 0;
  if (camera->status != camera_unknown &&
      may_have_moved(current[cells.offset + at], previous, last_mask, cells,
                     warp_point(previous_from_current(*camera, rules.level), x, y), camera->gain,
                     rules.min_change)) {
    const EarlierFrame earlier[2] = {
        compared_frame(0, keys, key_images, previous, fine, *camera, rules.fine_level),
        compared_frame(1, keys, key_images, previous, fine, *camera, rules.fine_level)};
    change = fine_change(current, previous, fine, earlier, overlays, cells, x, y, rules);
  }
  changes[at] = change;
}
