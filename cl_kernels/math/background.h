// A background model of samples. A cell is background if its colour is near one that it has shown, where near
// grows with how restless the cell is. So it learns leaves and waves, and stays keen on a road.
#pragma once

#include "cl_kernels/math/foreground.h"
#include "cl_kernels/math/pixels.h"
#include "cl_kernels/math/random.h"
#include "cl_kernels/records/background.h"

MATH_BEGIN

/// The thresholds of blurred evidence, and of blurred strong evidence.
enum { weak_foreground = 102, strong_foreground = 140 };

/// From 0 to 255. An object must have some strong evidence, which a glint or a stray leaf has not.
typedef struct {
  whole weak, strong;
  whole fresh;  ///< That a foreign colour has only just come.
} CellEvidence;

/// Whether a cell was on an object in the last frame, and on or beside one that moved.
typedef struct {
  whole object, moving_object;
} CellPast;

/// Where a cell lies in the model.
typedef struct {
  GLOBAL const int* model;
  BackgroundLayout layout;
  whole x;
  int y;
} ModelPlace;

enum { max_cell_age = 30000, stay_steps = 4, fresh_frames = 8, max_calm_frames = 3 };

MATH whole pack_halves(whole low, whole high) { return low | (whole)((word)high << 16); }

MATH whole packed_colour(Vec3 colour) {
  return rounded_byte(colour.x) | rounded_byte(colour.y) << 8 | rounded_byte(colour.z) << 16;
}

/// A channel at the model's exposure. One that is clipped may really be brighter by any amount.
MATH real exposed_channel(real now, real mean, float gain, float pivot) {
  const real value = clamp((now - pivot) * (1.0f / gain) + pivot, 0.0f, 255.0f);
  return now >= 250.0f ? fmax(value, mean) : value;
}

/// The lower of `least` and the squared distance to a sample. A change of brightness counts for less than one
/// of hue.
MATH real nearer_sample(real least, whole sample_colour, Vec3 colour) {
  const real dark = splat(to_real(dark_level));
  const Vec3 lit = plus(colour, vec3(dark, dark, dark)), change = minus(colour, channels_of(sample_colour));
  const real discount = 0.8f * quick_recip(dot3(lit, lit)), along = dot3(change, lit);
  least = fmin(least, dot3(change, change) - along * along * discount);
  SETTLE(least);
  return least;
}

/// The distance to the nearest sample.
MATH real nearest_sample(const whole* samples, Vec3 colour) {
  real least = splat(1e6f);
  UNROLL for (int i = 0; i < colour_samples; ++i) least = nearer_sample(least, samples[i], colour);
  return quick_sqrt(fmax(least, splat(0.0f)));
}

/// 1, or `shadow` for a colour that is up to 30% darker than the mean and has its hue.
MATH real unlike_shadow(Vec3 colour, Vec3 mean, float shadow) {
  const real dark = splat(to_real(dark_level));
  const Vec3 lit = plus(mean, vec3(dark, dark, dark)), change = minus(colour, mean);
  const real per_brightness = quick_rsqrt(dot3(lit, lit)), darker = -dot3(change, lit) * per_brightness;
  const real across = quick_sqrt(fmax(dot3(change, change) - darker * darker, splat(0.0f)));
  const real by_depth = clamp(shadow + 5.0f * (darker * per_brightness - 0.295f), shadow, 1.0f);
  return darker < 0.0f ? splat(1.0f) : fmax(ramp(across, 9.0f + 0.05f * darker), by_depth);
}

/// The distance to the nearest of twelve samples from restless cells, 16 to 48 cells away. Their leaves or
/// waves may come here too.
MATH real nearest_sample_around(ModelPlace place, whole own_sample, Vec3 colour) {
  const BackgroundLayout layout = place.layout;
  const int plane = layout.pitch * layout.rows, step = 16;
  real least = splat(1e6f);
  UNROLL for (int i = 0; i < colour_samples; ++i) {
    // Three rings: the middle one on the axes, and the others on the diagonals.
    const int ring = i / 4 + 1, a = i % 2 ? 1 : -1, b = i % 4 < 2 ? 1 : -1;
    const int dx = ring == 2 ? a + b : ring * a, dy = ring == 2 ? a - b : ring * b;
    // Columns move by whole blocks of 16, so that neighbours stay side by side at the border too.
    const whole column =
        clamp((place.x & -step) + dx * step, 0, layout.pitch - step) + (place.x & (step - 1));
    const whole at = clamp(place.y + dy * step, 0, layout.rows - 1) * layout.pitch + column;
    const whole is_restless = (load_whole(place.model, noise_plane * plane + at) & 0xffff) >= 3 * 256;
    least = nearer_sample(least, is_restless ? load_whole(place.model, i * plane + at) : own_sample, colour);
  }
  return quick_sqrt(fmax(least, splat(0.0f)));
}

/// How a cell's recent colour lies against its mean.
typedef struct {
  Vec3 recent;
  real distance, usual_distance;
  real evidence;
} Drift;

/// An object may have a colour that waves show too. But they show it in passing, and the object keeps it.
MATH Drift drift_of(whole recent_word, Vec3 colour, Vec3 mean) {
  const Vec3 before = channels_of(recent_word), step = minus(colour, before);
  Drift drift;
  drift.recent = plus(before, vec3(0.08f * step.x, 0.08f * step.y, 0.08f * step.z));
  const Vec3 away = minus(drift.recent, mean);
  const real squared = dot3(away, away) + 0.01f;
  drift.distance = quick_sqrt(squared);
  drift.usual_distance = to_real(recent_word >> 24 & 255) * 0.25f;
  const real kept = fmin(drift.distance, dot3(minus(colour, mean), away) * quick_recip(drift.distance));
  drift.evidence =
      dot3(step, step) < 0.16f * squared ? ramp(kept, 12.0f + 1.7f * drift.usual_distance) : splat(0.0f);
  return drift;
}

/// `dither` is from -0.5 to 0.5.
MATH whole learnt_drift(Drift drift, real share, real dither) {
  const real seen = fmin(drift.distance, 24.0f + 3.4f * drift.usual_distance);
  const real usual = drift.usual_distance + share * (seen - drift.usual_distance);
  return packed_colour(plus(drift.recent, vec3(dither, dither, dither))) |
         (whole)((word)rounded_byte(4.0f * usual + dither) << 24);
}

/// A cell's `words` at a restart. Only one that is in view has an age.
MATH void restart_cell(whole* words, whole pixel, whole is_in_view) {
  const whole none = pixel & 0;
  UNROLL for (int i = 0; i <= recent_plane; ++i) words[i] = pixel & 0xffffff;
  words[counts_plane] = is_in_view ? none + 1 : none;
  words[noise_plane] = none;
}

/// Returns the evidence of foreground, and learns from the pixel. `key` is random.
/// A cell that is not in view stays as it is.
MATH CellEvidence classify_and_learn(whole* words, ModelPlace place, whole pixel, whole is_in_view,
                                     CellPast past, word key, SceneState scene, BackgroundRules rules) {
  const whole was_object = past.object;
  const real zero = splat(0.0f), one = splat(1.0f);
  const Vec3 now = channels_of(pixel), mean = channels_of(words[mean_plane]);
  const Vec3 colour = vec3(exposed_channel(now.x, mean.x, scene.gains[0], scene.pivot),
                           exposed_channel(now.y, mean.y, scene.gains[1], scene.pivot),
                           exposed_channel(now.z, mean.z, scene.gains[2], scene.pivot));
  const whole packed = packed_colour(colour), age = words[counts_plane] & 0xffff, is_new = age == 0;
  const real frames = to_real(age);
  real noise = to_real(words[noise_plane] & 0xffff) * (1.0f / 256);
  real clutter = to_real(words[noise_plane] >> 16 & 0xffff) * (1.0f / 65535);

  // Classify. A dim frame's noise grows with the gain that it needs.
  const real distance = nearest_sample(words, colour);
  const float least = 8.0f / fmin(scene.gains[1], 1.0f);
  const real tolerance = least + 1.2f * noise, strict_tolerance = least + 9.0f * fmin(noise, 6.0f * one);
  const real unlike = ramp(distance, tolerance), lit = unlike_shadow(colour, mean, rules.shadow);
  const real evidence = unlike * lit;
  const real around = any_lane(evidence > 0.0f) ? nearest_sample_around(place, words[0], colour) : zero;
  const real by_samples = fmin(evidence, ramp(2.5f * around, tolerance)) * 0.7f * quick_recip(0.7f + clutter);
  const real strong = evidence * ramp(fmin(distance, around), strict_tolerance);

  // Drift is too doubtful to start an object, so it only extends those that move, over restless cells.
  const Drift drift = drift_of(words[recent_plane], colour, mean);
  const whole may_drift = past.moving_object & (drift.usual_distance >= 6.0f) & (age > 30);
  const real by_drift = may_drift ? 0.7f * drift.evidence * lit : zero;
  const real weak = fmax(by_samples, by_drift) + (was_object ? 0.1f * one : zero);

  // Time how long one foreign colour stays. In a young model, it may be the scene that an object has
  // uncovered. On an object that still moves, it is rather a long plain side.
  const Vec3 change = minus(colour, channels_of(words[newcomer_plane]));
  const whole is_same = fmax(fmax(fabs(change.x), fabs(change.y)), fabs(change.z)) < 12.0f;
  const whole is_foreign = (unlike > 0.0f) | (by_drift > 0.0f);
  whole stay = words[counts_plane] >> 16 & 0xffff;
  stay = is_foreign ? (is_same ? stay + (int)stay_steps : stay & 0) : stay > 0 ? stay - 1 : stay;
  const real history = to_real(rules.history) * one;
  const real patience =
      was_object & past.moving_object ? history : fmin(0.2f * history, frames * (0.2f + 0.002f * frames));
  const whole settles = is_foreign & (to_real(stay) > to_real(stay_steps) * patience);

  // Leaves and waves move from the start. A cell that was calm at first counts as older, and so is slower to
  // learn what comes.
  whole calm = words[newcomer_plane] >> 24;
  const whole is_still_calm = (calm + 1 == age) & ((is_foreign | was_object) == 0);
  calm = is_still_calm ? min(calm + 1, (calm & 0) + (int)max_calm_frames) : calm;
  const real head_start = 6.0f * to_real(calm * calm);

  // Learn at a rate that gives all frames of the history the same weight, but not while a foreign colour
  // stays, so that a slow object does not fade. Under an object, learn slowly, unless the model is too young
  // to know one. A foreign colour is learnt the faster, the more of them the cell has had.
  const whole is_covered = is_same & (was_object | is_foreign);
  const real early = quick_recip(frames + 1.0f + (was_object | is_foreign ? head_start : zero));
  const real care = is_covered      ? zero
                    : was_object    ? clamp(10.0f * early, 0.07f, 1.0f)
                    : unlike > 0.9f ? fmin(0.25f + 8.0f * clutter, one)
                                    : one;
  const real rate = settles ? one : fmin(to_real(colour_samples) * fmax(early, one / history), one) * care;
  const whole slot = (whole)((key >> 16 & 255) * (uint)colour_samples >> 8);
  const whole replaces = is_in_view & (to_real((whole)(key & 0xffff)) < 65536.0f * rate);
  UNROLL for (int i = 0; i < colour_samples; ++i) words[i] =
      (is_in_view & is_new) | (replaces & (slot == i)) ? packed : words[i];

  // The mean is rounded at random, so that its small steps add up.
  const real share = fmax(early, 0.02f * one) * care,
             dither = to_real((whole)(key >> 24)) * (1.0f / 256) - 0.498f;
  const Vec3 step = minus(colour, mean);
  const whole next_mean = packed_colour(
      plus(mean, vec3(share * step.x + dither, share * step.y + dither, share * step.z + dither)));
  noise += share * (fmin(distance, 2.0f * tolerance) - noise);
  clutter += fmax(quick_recip(frames + 10.0f), 0.015f * one) *
             (was_object   ? 0.03f * one
              : is_covered ? 0.3f * one
                           : one) *
             (evidence - clutter);
  const whole next_noise =
      pack_halves(to_whole(256.0f * fmin(noise, 255.0f * one) + 0.5f), to_whole(65535.0f * clutter));

  words[mean_plane] = is_in_view ? (is_new ? packed : next_mean) : words[mean_plane];
  const whole newcomer = (is_foreign & (is_same == 0)) ? packed : words[newcomer_plane] & 0xffffff;
  words[newcomer_plane] = is_in_view ? newcomer | calm << 24 : words[newcomer_plane];
  words[recent_plane] =
      is_in_view ? (is_new ? packed : learnt_drift(drift, share, dither)) : words[recent_plane];
  words[counts_plane] =
      is_in_view ? pack_halves(age < (int)max_cell_age ? age + 1 : age, stay) : words[counts_plane];
  words[noise_plane] = (is_in_view & (is_new == 0)) ? next_noise : words[noise_plane];
  const real fresh = stay < (int)fresh_frames * (int)stay_steps ? fmax(strong, by_drift) : zero;
  const real scale = is_new ? zero : 255.0f * one;
  const CellEvidence found = {rounded_byte(scale * weak), rounded_byte(scale * strong),
                              rounded_byte(scale * fresh)};
  return found;
}

/// Works on one of the model's cells, whose `words` are loaded.
MATH CellEvidence adapt_cell(whole* words, ModelPlace place, GLOBAL const uchar* colour,
                             GLOBAL const int* last_mask, GLOBAL const int* last_moving, SceneState scene,
                             BackgroundRules rules) {
  const BackgroundLayout layout = place.layout;
  const whole x = place.x;
  const int y = place.y;
  const whole column = x - layout.margin - scene.x, none = x & 0;
  const int row = y - layout.margin - scene.y;
  const whole is_in_view =
      (column >= 0) & (column < layout.width) & (none + row >= 0) & (none + row < layout.height);
  const CellEvidence nothing = {none, none, none};
  if (scene.action == scene_waits || (scene.action == scene_learns && !any_lane(is_in_view))) return nothing;
  const whole pixel = gather_pixel(
      colour, clamp(row, 0, layout.height - 1) * layout.width + clamp(column, 0, layout.width - 1), 3);
  if (scene.action == scene_restarts) {
    restart_cell(words, pixel, is_in_view);
    return nothing;
  }
  const whole last_column = clamp(x - layout.margin - scene.last_x, 0, layout.width - 1);
  const int last_row = clamp(y - layout.margin - scene.last_y, 0, layout.height - 1);
  const whole at = last_row * ((layout.width + 31) / 32) + (last_column >> 5), bit = last_column & 31;
  const CellPast past = {(gather_whole(last_mask, at) >> bit & 1) != 0,
                         (gather_whole(last_moving, at) >> bit & 1) != 0};
  return classify_and_learn(words, place, pixel, is_in_view, past,
                            random_keys((word)(y * layout.pitch + x), (uint)scene.frame), scene, rules);
}

MATH_END
