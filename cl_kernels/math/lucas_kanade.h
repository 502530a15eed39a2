// Inverse-compositional Lucas-Kanade for the model  J(x + d) = gain * T(x) + offset.
// Gain and offset are projected out of the template's gradient, so an iteration needs five sums over
// the window and a 2x2 solve.
#pragma once

#include "cl_kernels/math/real.h"
#include "cl_kernels/records/motion_settings.h"

MATH_BEGIN

enum {
  sum_w,
  sum_t,
  sum_tt,
  sum_gx,
  sum_gy,
  sum_gxt,
  sum_gyt,
  sum_gxx,
  sum_gxy,
  sum_gyy,
  sum_bend_x,
  sum_bend_y,
  template_sum_count
};
enum { sum_j, sum_jj, sum_jt, sum_jgx, sum_jgy, match_sum_count };

/// The weight along one axis. It favours the centre, which keeps a point with its own surface where two
/// motions meet.
MATH real lk_weight(real offset, int window) {
  const real u = offset * (2.0f / to_real(window + 1));
  const real hat = fmax(1.0f - u * u, splat(0.0f));
  return hat * hat;
}

/// The caller subtracts a bias near the patch's own grey level, which keeps the sums of squares precise.
/// `bend_x` and `bend_y` are second differences.
MATH void lk_add_template(real* sums, real w, real t, real gx, real gy, real bend_x, real bend_y) {
  sums[sum_bend_x] += w * bend_x * bend_x;
  sums[sum_bend_y] += w * bend_y * bend_y;
  sums[sum_w] += w;
  sums[sum_t] += w * t;
  sums[sum_tt] += w * t * t;
  sums[sum_gx] += w * gx;
  sums[sum_gy] += w * gy;
  sums[sum_gxt] += w * gx * t;
  sums[sum_gyt] += w * gy * t;
  sums[sum_gxx] += w * gx * gx;
  sums[sum_gxy] += w * gx * gy;
  sums[sum_gyy] += w * gy * gy;
}

MATH void lk_add_match(real* sums, real w, real t, real gx, real gy, real j) {
  const real wj = w * j;
  sums[sum_j] += wj;
  sums[sum_jj] += wj * j;
  sums[sum_jt] += wj * t;
  sums[sum_jgx] += wj * gx;
  sums[sum_jgy] += wj * gy;
}

typedef struct {
  float per_weight;
  float mean_t, variance_t;
  float mean_gx, mean_gy;
  float gx_per_t, gy_per_t;
  float inverse_xx, inverse_xy, inverse_yy;
  float frequency2_x, frequency2_y;  ///< The mean squared frequency of the gradient.
  int usable;
} LkTemplate;

MATH LkTemplate lk_template(const float* sums, float min_texture) {
  LkTemplate t;
  t.per_weight = 1.0f / fmax(sums[sum_w], 1e-6f);
  t.mean_t = sums[sum_t] * t.per_weight;
  t.variance_t = fmax(sums[sum_tt] * t.per_weight - t.mean_t * t.mean_t, 1e-6f);
  t.mean_gx = sums[sum_gx] * t.per_weight;
  t.mean_gy = sums[sum_gy] * t.per_weight;
  const float gxt = sums[sum_gxt] * t.per_weight - t.mean_gx * t.mean_t;
  const float gyt = sums[sum_gyt] * t.per_weight - t.mean_gy * t.mean_t;
  t.gx_per_t = gxt / t.variance_t;
  t.gy_per_t = gyt / t.variance_t;

  const float xx = sums[sum_gxx] * t.per_weight - t.mean_gx * t.mean_gx - gxt * t.gx_per_t;
  const float xy = sums[sum_gxy] * t.per_weight - t.mean_gx * t.mean_gy - gxt * t.gy_per_t;
  const float yy = sums[sum_gyy] * t.per_weight - t.mean_gy * t.mean_gy - gyt * t.gy_per_t;
  const float min_eigenvalue = 0.5f * (xx + yy - sqrt((xx - yy) * (xx - yy) + 4.0f * xy * xy));
  t.usable = min_eigenvalue > fmax(min_texture, 1e-4f * (xx + yy));
  const float per_determinant = t.usable ? 1.0f / (xx * yy - xy * xy) : 0.0f;
  t.inverse_xx = yy * per_determinant;
  t.inverse_xy = -xy * per_determinant;
  t.inverse_yy = xx * per_determinant;
  t.frequency2_x = sums[sum_bend_x] / (sums[sum_gxx] + sums[sum_bend_x] / 6.0f + 1e-6f);
  t.frequency2_y = sums[sum_bend_y] / (sums[sum_gyy] + sums[sum_bend_y] / 6.0f + 1e-6f);
  return t;
}

/// One point's search through the levels.
typedef struct {
  float dx, dy;  ///< In pixels of the current level.
  float last_x, last_y;
  float correlation, gain;
  int settled;
} LkSearch;

MATH LkSearch lk_enter_level(LkSearch search, int usable) {
  const LkSearch finer = {2.0f * search.dx, 2.0f * search.dy, 0.0f, 0.0f, 0.0f, 1.0f, !usable};
  return finer;
}

MATH LkSearch lk_step(LkSearch search, LkTemplate t, const float* sums, float bias, int level) {
  const float mean_j = sums[sum_j] * t.per_weight;
  const float variance_j = fmax(sums[sum_jj] * t.per_weight - mean_j * mean_j, 1e-2f);
  const float jt = sums[sum_jt] * t.per_weight - mean_j * t.mean_t;
  const float per_gain = sqrt(t.variance_t / variance_j);
  const float bx = per_gain * (sums[sum_jgx] * t.per_weight - t.mean_gx * mean_j - t.gx_per_t * jt);
  const float by = per_gain * (sums[sum_jgy] * t.per_weight - t.mean_gy * mean_j - t.gy_per_t * jt);
  float x = -(t.inverse_xx * bx + t.inverse_xy * by);
  float y = -(t.inverse_xy * bx + t.inverse_yy * by);

  // Halve a step that reverses the last one, and cap one that leaves the range where the gradient is valid.
  const float length = sqrt(x * x + y * y);
  const float turned = x * search.last_x + y * search.last_y < 0.0f ? 0.5f : 1.0f;
  const float scale = fmin(turned, 3.0f / fmax(length, 1e-9f));
  x *= scale;
  y *= scale;

  const LkSearch next = {search.dx + x,
                         search.dy + y,
                         x,
                         y,
                         jt * per_gain / t.variance_t,
                         (mean_j + bias + 1.0f) / (t.mean_t + bias + 1.0f),
                         length < (level == 0 ? 0.01f : 0.05f)};
  return next;
}

/// Removes the bias of linear interpolation towards half pixels: at fraction f, it shifts a wave of frequency
/// w too little, by w^2 f (1 - f) (1 - 2f) / 6.
MATH float lk_unbiased(float step, float frequency2) {
  const float f = step - floor(step);
  return step - fmin(frequency2, 3.0f) * f * (1.0f - f) * (1.0f - 2.0f * f) / 6.0f;
}

/// The pixel of a level that a point's template is centred on, so that the template needs no interpolation.
MATH int lk_anchor(float coordinate, int level, int length) {
  return min(to_whole(coordinate / to_real(1 << level) + 0.5f), length - 1);
}

/// False for NaN too.
MATH int lk_inside(float x, float y, int width, int height) {
  return x >= -0.5f && y >= -0.5f && x <= to_real(width) - 0.5f && y <= to_real(height) - 0.5f;
}

/// Prepares a track for a new frame. It is searched for only if it is then `track_ok` with an age above 0.
MATH Track lk_begin(Track track, int width, int height) {
  if (track.status == track_ok && !lk_inside(track.x, track.y, width, height)) track.status = track_outside;
  track.dx = track.dy = 0.0f;
  track.gain = 1.0f;
  track.age += 1;
  return track;
}

MATH Track lk_check_forward(Track track, LkSearch found, LkTemplate model, LkSettings settings, int width,
                            int height) {
  track.dx = lk_unbiased(found.dx, model.frequency2_x);
  track.dy = lk_unbiased(found.dy, model.frequency2_y);
  track.gain = found.gain;
  if (!model.usable) {
    track.status = track_flat;
  } else if (!lk_inside(track.x + track.dx, track.y + track.dy, width, height)) {
    track.status = track_outside;
  } else if (!(found.correlation >= settings.least_correlation)) {
    track.status = track_mismatch;
  }
  return track;
}

MATH Track lk_check_backward(Track track, LkSearch back, LkSettings settings) {
  const float x = track.dx + back.dx;
  const float y = track.dy + back.dy;
  if (!(x * x + y * y <= settings.most_return_px * settings.most_return_px))
    track.status = track_inconsistent;
  return track;
}

MATH Track lk_finish(Track track) {
  if (track.status == track_ok) {
    track.x += track.dx;
    track.y += track.dy;
  } else {
    track.dx = track.dy = 0.0f;
  }
  return track;
}

MATH Track new_track(Corner corner, int id) {
  const Track track = {corner.x, corner.y, 0.0f, 0.0f, 1.0f, id, track_ok, 0};
  return track;
}

MATH_END
