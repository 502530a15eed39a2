// Finds small and slow things, which dense flow misses. A cell's pixels are compared at a finer level with
// two key frames, 3 to 8 frames old. What differs from both is here now, and was not then.
#pragma once

#include "cl_kernels/math/camera_warp.h"
#include "cl_kernels/math/patch_lanes.h"
#include "cl_kernels/math/pyramid.h"
#include "cl_kernels/records/moving_objects.h"

MATH_BEGIN

MATH int followed_age(int age, int camera_status) {
  return camera_status == camera_unknown ? 0
         : age < 5 * key_frame_period    ? age + 1
                                         : age + 1 - key_frame_period;
}

/// The same key frames, seen from the next frame.
MATH KeyFrames followed_keys(KeyFrames keys, CameraMotion camera, int fine_level) {
  const Homography back = previous_from_current(camera, fine_level);
  UNROLL for (int i = 0; i < key_frame_count; ++i) {
    keys.key_from_frame[i] = compose(keys.key_from_frame[i], back);
    keys.gains[i] *= camera.gain;
  }
  keys.age = followed_age(keys.age, camera.status);
  return keys;
}

/// Which of the old key frames becomes key frame `i`, or -1 for the frame itself. `age` is that of
/// `followed_keys`.
MATH int key_source(int i, int age) { return age == 0 ? -1 : age % key_frame_period == 0 ? i - 1 : i; }

MATH KeyFrames next_keys(KeyFrames followed) {
  KeyFrames next = followed;
  UNROLL for (int i = key_frame_count - 1; i >= 0; --i) {
    const int source = key_source(i, followed.age), before = max(i - 1, 0);
    if (source == i) continue;
    const Homography none = shift_by(0.0f, 0.0f);
    UNROLL for (int k = 0; k < 9; ++k) next.key_from_frame[i].h[k] =
        source < 0 ? none.h[k] : followed.key_from_frame[before].h[k];
    next.gains[i] = source < 0 ? 1.0f : followed.gains[before];
  }
  return next;
}

/// An earlier frame, at the fine level.
typedef struct {
  GLOBAL const uchar* image;
  Homography from_frame;
  float gain;
} EarlierFrame;

/// The younger (`which` = 0) or the older (1) frame to compare with. Until there are two key frames, the
/// younger is the previous frame.
MATH EarlierFrame compared_frame(int which, GLOBAL const KeyFrames* keys, GLOBAL const uchar* key_images,
                                 GLOBAL const uchar* previous, PyramidLevel fine, CameraMotion camera,
                                 int fine_level) {
  const EarlierFrame last = {previous + fine.offset, previous_from_current(camera, fine_level), camera.gain};
  const EarlierFrame key = {key_images + (which + 1) * fine.width * fine.height,
                            keys->key_from_frame[which + 1], keys->gains[which + 1]};
  return which == 0 && keys->age < 2 * key_frame_period ? last : key;
}

/// Whether a cell is worth comparing: it has changed since the previous frame, or was an object's then.
MATH whole may_have_moved(real now, GLOBAL const uchar* previous, GLOBAL const int* last_mask,
                          PyramidLevel cells, SamplePoint before, float gain, float min_change) {
  const real change =
      fabs(now - gain * sample_near(previous + cells.offset, cells.width, cells.height, before));
  return mask_bit_near(last_mask, cells, before) | (change > min_change);
}

/// In the image's middle, something that stays put may be an object that the camera follows. There only thin
/// strokes count as an overlay: the picture changes on both sides of them.
MATH whole is_thin_stroke(GLOBAL const uchar* current, GLOBAL const uchar* previous, PyramidLevel fine,
                          whole x, whole y) {
  whole changes[4];
  UNROLL for (int i = 0; i < 4; ++i) {
    const int step = i % 2 ? 4 : -4;
    const whole at = clamp(i < 2 ? y : y + step, 0, fine.height - 1) * fine.width +
                     clamp(i < 2 ? x + step : x, 0, fine.width - 1);
    changes[i] = fabs(to_real(gather_byte(current, at) - gather_byte(previous, at))) > 5.0f;
  }
  return (changes[0] & changes[1]) | (changes[2] & changes[3]);
}

/// 1 more than the mean change of the 4x4 pixels around a cell that a misalignment cannot explain, or
/// `pinned_detail`.
MATH int fine_change(GLOBAL const uchar* current, GLOBAL const uchar* previous, PyramidLevel fine,
                     const EarlierFrame* earlier, GLOBAL const uchar* overlays, PyramidLevel cells,
                     int cell_x, int cell_y, MotionRules rules) {
  const int scale = 1 << (rules.level - rules.fine_level);
  const int is_central = 4 * min(cell_x * scale, fine.width - cell_x * scale) > fine.width &&
                         4 * min(cell_y * scale, fine.height - cell_y * scale) > fine.height;
  current += fine.offset;
  whole sum = patch_samples(0) & 0, pinned = sum;
  for (int i = 0; i < patch_vectors; ++i) {
    const whole x = clamp(cell_x * scale - 2 + (patch_samples(i) & 3), 0, fine.width - 1),
                y = clamp(cell_y * scale - 2 + (patch_samples(i) >> 2), 0, fine.height - 1),
                at = y * fine.width + x;
    const real now = to_real(gather_byte(current, at));
    whole across = at;
    real slope = splat(0.0f), change = splat(255.0f), moved = splat(0.0f);
    UNROLL for (int k = 0; k < 4; ++k) {
      const whole beside = k == 0   ? (x > 0 ? at - 1 : at)
                           : k == 1 ? (x + 1 < fine.width ? at + 1 : at)
                           : k == 2 ? (y > 0 ? at - fine.width : at)
                                    : (y + 1 < fine.height ? at + fine.width : at);
      const real step = fabs(to_real(gather_byte(current, beside)) - now);
      across = step > slope ? beside : across;
      slope = fmax(slope, step);
    }
    UNROLL for (int k = 0; k < 2; ++k) {
      const SamplePoint from = warp_point(earlier[k].from_frame, to_real(x), to_real(y));
      const real before =
          fmin(earlier[k].gain * sample_near(earlier[k].image, fine.width, fine.height, from), splat(255.0f));
      const SamplePoint cell = {from.x / to_real(scale), from.y / to_real(scale)};
      const whole was_shown =
          was_seen(from, fine.width, fine.height) &
          (gather_byte(overlays, nearest_cell(cells, cell, cells.width)) < (int)overlay_step);
      change = was_shown ? fmin(change, fabs(now - before)) : splat(0.0f);
      moved = fmax(moved, fabs(from.x - to_real(x)) + fabs(from.y - to_real(y)));
    }
    sum +=
        to_whole(fmax(change - rules.slack * fmin(0.25f + 0.25f * moved, splat(0.7f)) * slope, splat(0.0f)));

    // An overlay's edge was here before. That of a plain object was not, though its grey may have been.
    const whole is_sharp = (slope > 40.0f) & (moved > 1.5f);
    if (!any_lane(is_sharp)) continue;
    const real in_place = fmax(fabs(to_real(gather_byte(previous + fine.offset, at)) - now),
                               fabs(to_real(gather_byte(earlier[1].image, at)) - now));
    const whole was_edge = fabs(to_real(gather_byte(earlier[1].image, across)) - now) > 20.0f;
    pinned += is_sharp & was_edge & (in_place < 10.0f) &
              (is_central ? is_thin_stroke(current, previous + fine.offset, fine, x, y) : is_sharp) & 1;
  }
  return sum_of_lanes(pinned) >= 2 ? pinned_detail : min(1 + sum_of_lanes(sum) / 16, pinned_detail - 1);
}

MATH_END
