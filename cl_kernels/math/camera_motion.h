// Camera motion from tracks by RANSAC: hypotheses from minimal samples, a consensus score, and Gauss-Newton
// on the best one's inliers. Coordinates are centred on the image and scaled to about -1..1.
#pragma once

#include "cl_kernels/math/homography.h"
#include "cl_kernels/math/random.h"
#include "cl_kernels/records/motion_settings.h"

MATH_BEGIN

enum { camera_hypotheses = 512, camera_refinements = 4 };

typedef struct {
  float x, y, u, v;  ///< From (x, y) in the previous frame to (u, v).
} PointPair;

MATH int shows_motion(Track track) { return track.status == track_ok && track.age > 0; }

MATH PointPair point_pair(Track track, CameraFit fit) {
  const float u = (track.x - fit.centre_x) * fit.per_pixel;
  const float v = (track.y - fit.centre_y) * fit.per_pixel;
  const PointPair pair = {u - track.dx * fit.per_pixel, v - track.dy * fit.per_pixel, u, v};
  return pair;
}

/// The map from the projective basis to four points.
MATH Homography from_basis(const float* x, const float* y) {
  Homography m = {{x[0], x[1], x[2], y[0], y[1], y[2], 1.0f, 1.0f, 1.0f}};
  const Homography a = adjugate(m);
  UNROLL for (int i = 0; i < 9; ++i) m.h[i] *=
      a.h[i % 3 * 3] * x[3] + a.h[i % 3 * 3 + 1] * y[3] + a.h[i % 3 * 3 + 2];
  return m;
}

/// A homography from four random tracks. A degenerate sample gives no inliers, or NaNs, and scores 0.
MATH Homography camera_hypothesis(GLOBAL const Track* tracks, int count, CameraFit fit, int index) {
  if (count == 0) return shift_by(0.0f, 0.0f);
  float x[4], y[4], u[4], v[4];
  UNROLL for (int i = 0; i < 4; ++i) {
    const uint key = random_key(fit.seed, (uint)(4 * index + i));
    uint pick = key % (uint)count;
    for (uint retry = 0; retry < 16 && !shows_motion(tracks[pick]); ++retry) {
      pick = random_key(key, retry) % (uint)count;
    }
    const PointPair pair = point_pair(tracks[pick], fit);
    x[i] = pair.x;
    y[i] = pair.y;
    u[i] = pair.u;
    v[i] = pair.v;
  }
  // Every eighth hypothesis is a translation in any case: those work even if all texture lies along a line.
  if (!fit.projective || index % 8 == 0) return shift_by(u[0] - x[0], v[0] - y[0]);
  return compose(from_basis(u, v), adjugate(from_basis(x, y)));
}

typedef struct {
  real u, v, per_depth;
  real support;  ///< 1 for a perfect fit, falling to 0 at the tolerance.
} Transfer;

MATH Transfer transfer(Homography m, real x, real y, real u, real v, CameraFit fit) {
  Transfer t;
  t.per_depth = 1.0f / (m.h[6] * x + m.h[7] * y + m.h[8]);
  t.u = (m.h[0] * x + m.h[1] * y + m.h[2]) * t.per_depth;
  t.v = (m.h[3] * x + m.h[4] * y + m.h[5]) * t.per_depth;
  const real support = 1.0f - ((u - t.u) * (u - t.u) + (v - t.v) * (v - t.v)) * (1.0f / fit.tolerance2);
  t.support = support > 0.0f ? support : splat(0.0f);
  return t;
}

/// A track's score. It is an integer, so that the order of summing does not matter.
MATH whole consensus_votes(Transfer t) { return to_whole(t.support * 256.0f); }

// The normal equations have few distinct entries: six moments (xx, xy, x, yy, y, 1) under four weights.
enum {
  by_one = 0,
  by_u = 6,
  by_v = 12,
  by_uuvv = 18,
  right_side = 24,
  inlier_gain = 32,
  inlier_count,
  camera_sum_count
};

MATH void add_to_normal_equations(real* sums, Homography m, real x, real y, real u, real v, real gain,
                                  CameraFit fit) {
  const Transfer t = transfer(m, x, y, u, v, fit);
  const real zero = splat(0.0f);
  const real tu = t.support > 0.0f ? t.u : zero;
  const real tv = t.support > 0.0f ? t.v : zero;
  const real per_depth = t.support > 0.0f ? t.per_depth : zero;
  const real weight = t.support * t.support * per_depth;  // Tukey's biweight.
  const real moments[6] = {x * x, x * y, x, y * y, y, splat(1.0f)};
  UNROLL for (int i = 0; i < 6; ++i) {
    const real moment = weight * per_depth * moments[i];
    sums[by_one + i] += moment;
    sums[by_u + i] += moment * tu;
    sums[by_v + i] += moment * tv;
    sums[by_uuvv + i] += moment * (tu * tu + tv * tv);
  }
  const real ru = weight * (u - tu);
  const real rv = weight * (v - tv);
  const real rw = -(ru * tu + rv * tv);
  const real sides[8] = {ru * x, ru * y, ru, rv * x, rv * y, rv, rw * x, rw * y};
  UNROLL for (int i = 0; i < 8; ++i) sums[right_side + i] += sides[i];
  sums[inlier_gain] += t.support > 0.0f ? gain : zero;
  sums[inlier_count] += t.support > 0.0f ? splat(1.0f) : zero;
}

/// The lower triangle of the normal matrix.
MATH float normal_entry(const float* sums, int row, int column) {
  const int low = min(row % 3, column % 3);
  const int moment = low * (5 - low) / 2 + max(row % 3, column % 3);
  if (row < 6) return row / 3 == column / 3 ? sums[by_one + moment] : 0.0f;
  return column < 3 ? -sums[by_u + moment] : column < 6 ? -sums[by_v + moment] : sums[by_uuvv + moment];
}

MATH Homography refined_camera(Homography m, const float* sums, CameraFit fit) {
  const float weight = sums[by_one + 5];
  if (!(weight > 0.0f)) return m;
  if (!fit.projective)
    return shift_by(m.h[2] + sums[right_side + 2] / weight, m.h[5] + sums[right_side + 5] / weight);

  // Cholesky, damped so that directions which the tracks do not constrain stay as they are.
  float lower[8][8];
  float step[8];
  UNROLL for (int i = 0; i < 8; ++i) {
    step[i] = sums[right_side + i];
    UNROLL for (int j = 0; j <= i; ++j) {
      float entry = normal_entry(sums, i, j);
      UNROLL for (int k = 0; k < j; ++k) entry -= lower[i][k] * lower[j][k];
      // The diagonal is stored inverted.
      lower[i][j] = j < i ? entry * lower[j][j] : 1.0f / sqrt(fmax(entry, 0.0f) + 1e-5f * weight);
      if (j < i) step[i] -= lower[i][j] * step[j];
    }
    step[i] *= lower[i][i];
  }
  UNROLL for (int i = 7; i >= 0; --i) {
    UNROLL for (int j = i + 1; j < 8; ++j) step[i] -= lower[j][i] * step[j];
    step[i] *= lower[i][i];
    m.h[i] += step[i];
  }
  return m;
}

/// Converts the result to pixels. With too few inliers it is the identity, with the status `camera_unknown`.
MATH CameraMotion camera_result(Homography m, const float* sums, int track_count, CameraFit fit) {
  CameraMotion result = {shift_by(0.0f, 0.0f), 1.0f, to_whole(sums[inlier_count]), camera_unknown};
  if (result.inliers < max(fit.projective ? 8 : 3, track_count / 50)) return result;
  result.gain = sums[inlier_gain] / sums[inlier_count];
  result.status = camera_ok;
  const float s = fit.per_pixel;
  const Homography to_unit = {{s, 0.0f, -s * fit.centre_x, 0.0f, s, -s * fit.centre_y, 0.0f, 0.0f, 1.0f}};
  result.current_from_previous =
      fit.projective ? compose(adjugate(to_unit), compose(m, to_unit)) : shift_by(m.h[2] / s, m.h[5] / s);
  return result;
}

MATH_END
