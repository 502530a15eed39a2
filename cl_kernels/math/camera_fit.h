// Least squares for the camera's motion: Gauss-Newton for a homography, and closed forms for simpler models.
#pragma once

#include "cl_kernels/math/point_pairs.h"

MATH_BEGIN

/// From the simplest up.
enum { shift_model, similarity_model, affine_model, projective_model, camera_models };

// The normal equations have few distinct entries: six moments (xx, xy, x, yy, y, 1) under four weights.
enum {
  by_one = 0,
  by_u = 6,
  by_v = 12,
  by_uuvv = 18,
  right_side = 24,
  step_moments = 32,  ///< Of u - x and of v - y, each times x, y and 1.
  squared_misses = 38,
  camera_sum_count = 40
};

/// Tukey's biweight, times the track's own weight.
MATH real inlier_weight(Transfer t, real weight) { return weight * t.support * t.support; }

MATH void add_to_normal_equations(real* sums, Homography m, real x, real y, real u, real v, real track_weight,
                                  CameraFit fit) {
  const Transfer t = transfer(m, x, y, u, v, fit);
  const real zero = splat(0.0f);
  const real tu = t.support > 0.0f ? t.u : zero;
  const real tv = t.support > 0.0f ? t.v : zero;
  const real per_depth = t.support > 0.0f ? t.per_depth : zero;
  const real weight = inlier_weight(t, track_weight) * per_depth;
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
  const real steps[2] = {weight * per_depth * (u - x), weight * per_depth * (v - y)};
  UNROLL for (int i = 0; i < 6; ++i) sums[step_moments + i] +=
      steps[i / 3] * moments[i % 3 == 0 ? 2 : 3 + i % 3];
  sums[squared_misses] += ru * (u - tu) + rv * (v - tv);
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

/// The best model of a kind below `projective_model`, for the same inliers.
MATH Homography simple_camera(int model, const float* sums) {
  const float per_weight = 1.0f / fmax(sums[by_one + 5], 1e-20f);
  const float x = sums[by_one + 2] * per_weight, y = sums[by_one + 4] * per_weight;
  const float xx = sums[by_one] * per_weight - x * x + 1e-6f, xy = sums[by_one + 1] * per_weight - x * y,
              yy = sums[by_one + 3] * per_weight - y * y + 1e-6f;
  float means[2], with_x[2], with_y[2];
  UNROLL for (int i = 0; i < 2; ++i) {
    means[i] = sums[step_moments + 3 * i + 2] * per_weight;
    with_x[i] = sums[step_moments + 3 * i] * per_weight - means[i] * x;
    with_y[i] = sums[step_moments + 3 * i + 1] * per_weight - means[i] * y;
  }
  const float zoom = (with_x[0] + with_y[1]) / (xx + yy), turn = (with_x[1] - with_y[0]) / (xx + yy);
  const float per_determinant = 1.0f / fmax(xx * yy - xy * xy, 1e-12f);
  Homography m = shift_by(0.0f, 0.0f);
  UNROLL for (int i = 0; i < 2; ++i) {
    const float along_x = model == affine_model  ? (yy * with_x[i] - xy * with_y[i]) * per_determinant
                          : model == shift_model ? 0.0f
                          : i == 0               ? zoom
                                                 : turn;
    const float along_y = model == affine_model  ? (xx * with_y[i] - xy * with_x[i]) * per_determinant
                          : model == shift_model ? 0.0f
                          : i == 0               ? -turn
                                                 : zoom;
    m.h[3 * i] += along_x;
    m.h[3 * i + 1] += along_y;
    m.h[3 * i + 2] = means[i] - along_x * x - along_y * y;
  }
  return m;
}

MATH_END
