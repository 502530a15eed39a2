// The homography between two images: RANSAC hypotheses from matches, and each tile's residual shift.
#pragma once

#include "cl_kernels/math/memory.h"
#include "cl_kernels/math/point_pairs.h"
#include "cl_kernels/math/random.h"
#include "cl_kernels/records/features.h"

MATH_BEGIN

enum { max_voters = 2048, shift_tile = 16 };

typedef struct {
  GLOBAL const Match* matches;
  GLOBAL const Keypoint* from;
  GLOBAL const Keypoint* to;
  int count;
} Pairing;

MATH PointPair matched_pair(Pairing pairing, int i, CameraFit fit) {
  const Keypoint from = pairing.from[pairing.matches[i].from], to = pairing.to[pairing.matches[i].to];
  const PointPair pair = {(from.x - fit.centre_x) * fit.per_pixel, (from.y - fit.centre_y) * fit.per_pixel,
                          (to.x - fit.centre_x) * fit.per_pixel, (to.y - fit.centre_y) * fit.per_pixel};
  return pair;
}

/// The i-th match that scores hypotheses; of more than `max_voters`, evenly spread ones are used. A match
/// that is not mutual is moved far away, so that it is never an inlier.
MATH PointPair voter(Pairing pairing, int i, CameraFit fit) {
  const int index = pairing.count > max_voters ? (int)((ulong)i * pairing.count / max_voters) : i;
  PointPair pair = matched_pair(pairing, index, fit);
  if (!pairing.matches[index].is_mutual) pair.u = 1e9f;
  return pair;
}

MATH int is_better_match(Match a, Match b) {
  return a.is_mutual != b.is_mutual ? a.is_mutual : (ulong)a.nearest * b.second < (ulong)b.nearest * a.second;
}

/// A hypothesis from four matches, each the best of up to eight random draws. Like PROSAC this copes with few
/// inliers, but it needs no sorting. For an affine fit, the fourth point completes a parallelogram.
MATH Homography map_hypothesis(Pairing pairing, CameraFit fit, int index) {
  if (pairing.count == 0) return shift_by(0.0f, 0.0f);
  float x[4], y[4], u[4], v[4];
  UNROLL for (int i = 0; i < 4; ++i) {
    const uint key = random_key(fit.seed, (uint)(4 * index + i));
    uint pick = key % (uint)pairing.count;
    for (uint draw = 1; draw < 1U << index % 4; ++draw) {
      const uint other = random_key(key, draw) % (uint)pairing.count;
      pick = is_better_match(pairing.matches[other], pairing.matches[pick]) ? other : pick;
    }
    const PointPair pair = matched_pair(pairing, (int)pick, fit);
    x[i] = pair.x;
    y[i] = pair.y;
    u[i] = pair.u;
    v[i] = pair.v;
  }
  if (!fit.projective) {
    x[3] = x[1] + x[2] - x[0];
    y[3] = y[1] + y[2] - y[0];
    u[3] = u[1] + u[2] - u[0];
    v[3] = v[1] + v[2] - v[0];
  }
  return compose(from_basis(u, v), adjugate(from_basis(x, y)));
}

/// Samples the second image where `m` maps (x, y) of the first. Outside the image, the result is far below 0.
MATH real mapped_pixel(GLOBAL const uchar* image, int width, int height, Homography m, real x, real y) {
  const real depth = m.h[6] * x + m.h[7] * y + m.h[8];
  const real u = (m.h[0] * x + m.h[1] * y + m.h[2]) / depth, v = (m.h[3] * x + m.h[4] * y + m.h[5]) / depth;
  const real margin = fmin(fmin(u, v), fmin(to_real(width) - 1.01f - u, to_real(height) - 1.01f - v));
  const whole is_inside = (depth > 0.0f ? margin : splat(-1.0f)) >= 0.0f;
  const real value = sample(image, width, height, is_inside ? u : splat(0.0f), is_inside ? v : splat(0.0f));
  return is_inside ? value : splat(-1e6f);
}

// Sums over a tile, where a is the first image and b the warped second, both minus 128.
enum { sum_a, sum_b, sum_aa, sum_bb, sum_ab, brightness_sums };
enum { sum_x, sum_y, sum_xx, sum_xy, sum_yy, sum_xe, sum_ye, gradient_sums };

MATH void add_brightness(real* sums, real a, real b) {
  a -= 128.0f;
  b -= 128.0f;
  sums[sum_a] += a;
  sums[sum_b] += b;
  sums[sum_aa] += a * a;
  sums[sum_bb] += b * b;
  sums[sum_ab] += a * b;
}

/// Every tile has its own gain and offset, so that changes of lighting do not bias the homography.
typedef struct {
  float mean_a, mean_b, gain_a, gain_b, correlation;
} TileBrightness;

MATH TileBrightness tile_brightness(const float* sums) {
  const float share = 1.0f / to_real(shift_tile * shift_tile);
  const float a = share * sums[sum_a], b = share * sums[sum_b];
  const float gain_a = 1.0f / sqrt(fmax(share * sums[sum_aa] - a * a, 0.0f) + 1.0f);
  const float gain_b = 1.0f / sqrt(fmax(share * sums[sum_bb] - b * b, 0.0f) + 1.0f);
  const TileBrightness brightness = {a + 128.0f, b + 128.0f, gain_a, gain_b,
                                     (share * sums[sum_ab] - a * b) * gain_a * gain_b};
  return brightness;
}

/// `a` and `b` hold a pixel, and those to its left, right, above and below.
MATH void add_gradients(real* sums, TileBrightness brightness, const real* a, const real* b) {
  const real x = 0.25f * (brightness.gain_a * (a[2] - a[1]) + brightness.gain_b * (b[2] - b[1]));
  const real y = 0.25f * (brightness.gain_a * (a[4] - a[3]) + brightness.gain_b * (b[4] - b[3]));
  const real error =
      brightness.gain_b * (b[0] - brightness.mean_b) - brightness.gain_a * (a[0] - brightness.mean_a);
  sums[sum_x] += x;
  sums[sum_y] += y;
  sums[sum_xx] += x * x;
  sums[sum_xy] += x * y;
  sums[sum_yy] += y * y;
  sums[sum_xe] += x * error;
  sums[sum_ye] += y * error;
}

/// One Lucas-Kanade step for a tile. A tile that leaves the second image has huge gradients, and is rejected.
MATH TileShift shift_of(TileBrightness brightness, const float* sums) {
  const float share = 1.0f / to_real(shift_tile * shift_tile);
  const float xx = sums[sum_xx] - share * sums[sum_x] * sums[sum_x] + 0.01f;
  const float xy = sums[sum_xy] - share * sums[sum_x] * sums[sum_y];
  const float yy = sums[sum_yy] - share * sums[sum_y] * sums[sum_y] + 0.01f;
  TileShift shift = {0.0f, 0.0f, 0.0f, 0.0f, 0.0f};
  if (!(brightness.correlation > 0.5f && brightness.mean_b >= 0.0f && xx + yy < 1000.0f)) return shift;
  const float scale = 1.0f / (xx * yy - xy * xy), weight = 0.01f / (1.05f - brightness.correlation);
  shift.dx = scale * (yy * sums[sum_xe] - xy * sums[sum_ye]);
  shift.dy = scale * (xx * sums[sum_ye] - xy * sums[sum_xe]);
  shift.xx = weight * xx;
  shift.xy = weight * xy;
  shift.yy = weight * yy;
  return shift;
}

MATH_END
