// Camera motion from tracks by RANSAC. Corners crowd on textured things, so a track's vote is its share of
// the area around it. The best hypothesis is refined on its inliers, simplified, and then checked.
#pragma once

#include "cl_kernels/math/camera_fit.h"
#include "cl_kernels/math/camera_warp.h"
#include "cl_kernels/math/memory.h"
#include "cl_kernels/math/random.h"

MATH_BEGIN

enum { camera_hypotheses = 512, camera_refinements = 4 };

MATH int shows_motion(Track track) { return track.status == track_ok && track.age > 0; }

typedef struct {
  PointPair pair;  ///< From the previous frame to the current.
  float weight;    ///< 0 for a track that shows no motion.
  float gain;
  int tile;
  int tile_bits;  ///< A bit for its tile's column, and one 16 higher for the row.
} Voter;

MATH int tile_of(Track track, CameraFit fit) {
  const float half_way = 0.5f * to_real(camera_tiles_across), last = to_real(camera_tiles_across - 1);
  return to_whole(clamp(track.y * half_way / fit.centre_y, 0.0f, last)) * camera_tiles_across +
         to_whole(clamp(track.x * half_way / fit.centre_x, 0.0f, last));
}

/// The weight of each of a tile's tracks. It is higher towards the border, where the background usually is,
/// and lower where tracks have lately not followed the camera.
MATH float tile_weight(int tile, int tracks, float dissent) {
  const float middle = 0.5f * to_real(camera_tiles_across - 1);
  const float out = fmax(fabs(to_real(tile % camera_tiles_across) - middle),
                         fabs(to_real(tile / camera_tiles_across) - middle)) /
                    middle;
  return (1.0f + 0.5f * out * out) * (1.0f - 0.85f * dissent) / (to_real(tracks) + 0.5f);
}

MATH Voter voter_of(Track track, float weight, CameraFit fit) {
  const float u = (track.x - fit.centre_x) * fit.per_pixel, v = (track.y - fit.centre_y) * fit.per_pixel;
  const int tile = tile_of(track, fit);
  const Voter none = {{0.0f, 0.0f, 1e9f, 0.0f}, 0.0f, 0.0f, 0, 0};
  const Voter voter = {{u - track.dx * fit.per_pixel, v - track.dy * fit.per_pixel, u, v},
                       weight,
                       track.gain,
                       tile,
                       (int)(1U << tile % camera_tiles_across | 0x10000U << tile / camera_tiles_across)};
  return shows_motion(track) ? voter : none;
}

/// A track at random, and more likely one with a high weight.
MATH PointPair drawn_pair(GLOBAL const Voter* voters, int count, uint key) {
  uint pick = 0;
  float best = -1.0f;
  UNROLL for (uint trial = 0; trial < 6; ++trial) {
    const uint drawn = random_key(key, trial);
    const float luck = voters[drawn % (uint)count].weight * to_real((int)(drawn >> 24) + 1);
    pick = luck > best ? drawn % (uint)count : pick;
    best = fmax(best, luck);
  }
  return voters[pick].pair;
}

/// Half of all hypotheses are homographies.
MATH int model_of_hypothesis(int index, CameraFit fit) {
  if (!fit.projective || index % 8 == 0) return shift_model;
  return index % 8 < 3 ? similarity_model : index % 8 == 3 ? affine_model : projective_model;
}

/// The first hypothesis is no motion, the second the last frame's, and the others come from random tracks. A
/// degenerate sample gives no inliers, or NaNs, and scores 0.
MATH Homography camera_hypothesis(GLOBAL const Voter* voters, int count, CameraFit fit,
                                  GLOBAL const CameraHistory* history, int index) {
  if (count == 0 || index == 0) return shift_by(0.0f, 0.0f);
  if (index == 1 && history->status == camera_ok) return history->motion;
  float x[4], y[4], u[4], v[4];
  UNROLL for (int i = 0; i < 4; ++i) {
    const PointPair pair = drawn_pair(voters, count, random_key(fit.seed, (uint)(4 * index + i)));
    x[i] = pair.x;
    y[i] = pair.y;
    u[i] = pair.u;
    v[i] = pair.v;
  }
  const int model = model_of_hypothesis(index, fit);
  if (model == shift_model) return shift_by(u[0] - x[0], v[0] - y[0]);

  // The simpler models take a square's third corner from two, and a parallelogram's fourth from three.
  if (model == similarity_model) {
    x[2] = x[0] - (y[1] - y[0]);
    y[2] = y[0] + (x[1] - x[0]);
    u[2] = u[0] - (v[1] - v[0]);
    v[2] = v[0] + (u[1] - u[0]);
  }
  if (model != projective_model) {
    x[3] = x[1] + x[2] - x[0];
    y[3] = y[1] + y[2] - y[0];
    u[3] = u[1] + u[2] - u[0];
    v[3] = v[1] + v[2] - v[0];
  }
  return compose(from_basis(u, v), adjugate(from_basis(x, y)));
}

/// Support within a quarter of the tolerance. It tells the background from something that moves slowly.
MATH real close_support(Transfer t) { return fmax(16.0f * t.support - 15.0f, splat(0.0f)); }

/// An integer, so that the order of summing does not matter.
MATH whole area_votes(Transfer t, real weight) {
  return to_whole((t.support + close_support(t)) * weight * 4096.0f);
}

/// From 1 for the last frame's motion at the image's centre, to 0 for one far from it.
MATH float steadiness(Homography m, GLOBAL const CameraHistory* history, CameraFit fit) {
  const float last_x = history->motion.h[2], last_y = history->motion.h[5];
  const float x = m.h[2] - last_x, y = m.h[5] - last_y;
  const float usual = fit.tolerance2 + 0.1f * (last_x * last_x + last_y * last_y);
  return history->status == camera_unknown ? 0.0f : usual / (usual + x * x + y * y);
}

/// `tile_bits` are those of the close inliers. A background surrounds the things in front of it, so the more
/// columns and rows they reach, the better. A simple or a steady motion also counts for more.
MATH int hypothesis_score(Homography m, int index, int votes, uint tile_bits,
                          GLOBAL const CameraHistory* history, CameraFit fit) {
  if (votes == 0) return 0;
  const float reach =
      to_real(popcount(tile_bits & 0xffffU) * popcount(tile_bits >> 16)) / to_real(camera_tiles);
  return to_whole(to_real(votes) * (0.25f + reach) *
                  (1.0f - 0.04f * to_real(model_of_hypothesis(index, fit))) *
                  (1.0f + 0.5f * steadiness(m, history, fit)));
}

/// Refinement starts with a third of the tolerance.
MATH CameraFit starting_fit(CameraFit fit) {
  fit.tolerance2 *= 0.11f;
  return fit;
}

/// Later rounds take five times the inliers' mean miss.
MATH CameraFit narrowed_fit(CameraFit fit, const float* sums) {
  const float by_misses = 25.0f * sums[squared_misses] / fmax(sums[by_one + 5], 1e-20f);
  fit.tolerance2 = clamp(by_misses, 0.04f * fit.tolerance2, fit.tolerance2);
  return fit;
}

/// A last pass over the inliers sums each model's misses, and then these.
enum { inlier_count = camera_models, inlier_gain, inlier_area, verdict_sum_count };

/// The models are compared within twice the tolerance of the last refinement, so as not to favour the
/// homography.
MATH float max_miss2(CameraFit narrow) { return 4.0f * narrow.tolerance2; }

/// Returns whether the track is an inlier.
MATH whole add_to_verdict(real* sums, const Homography* models, real x, real y, real u, real v, real weight,
                          real gain, CameraFit narrow, CameraFit fit) {
  const whole is_inlier = transfer(models[projective_model], x, y, u, v, fit).support > 0.0f;
  real misses[camera_models];
  UNROLL for (int i = 0; i < camera_models; ++i) {
    const SamplePoint at = warp_point(models[i], x, y);
    misses[i] = (at.x - u) * (at.x - u) + (at.y - v) * (at.y - v);
  }
  const whole is_close = misses[projective_model] < max_miss2(narrow);
  UNROLL for (int i = 0; i < camera_models; ++i) sums[i] += is_close ? weight * misses[i] : splat(0.0f);
  sums[inlier_area] += is_close ? weight : splat(0.0f);
  sums[inlier_count] += is_inlier ? splat(1.0f) : splat(0.0f);
  sums[inlier_gain] += is_inlier ? gain : splat(0.0f);
  return is_inlier;
}

/// The first model that misses by about as little as the homography, or by under 0.015 px more.
MATH Homography simplest_model(const Homography* models, const float* verdict, CameraFit fit) {
  const float slack = 0.015f * fit.per_pixel, chance = 0.05f + 6.0f / fmax(verdict[inlier_count], 1.0f);
  const float most = verdict[projective_model] * (1.0f + chance) + slack * slack * verdict[inlier_area];
  Homography m = models[projective_model];
  UNROLL for (int i = affine_model; i >= 0; --i) m = verdict[i] <= most || !fit.projective ? models[i] : m;
  return m;
}

MATH float next_dissent(float dissent, int tracks, int inliers) {
  return tracks == 0 ? 0.9f * dissent : 0.5f * dissent + 0.5f * to_real(tracks - inliers) / to_real(tracks);
}

/// Of the tiles: how many may have tracks, how many do, and which columns and rows have mostly inliers.
typedef struct {
  int allowed, tracked;
  uint inlier_bits;
} TileCensus;

MATH uint inlier_bits_of(int tile, int tracks, int inliers) {
  return 2 * inliers > tracks ? 1U << tile % camera_tiles_across | 0x10000U << tile / camera_tiles_across
                              : 0U;
}

MATH int span_of_bits(uint bits) { return bits == 0 ? 0 : clz(bits & (0U - bits)) - clz(bits) + 1; }

/// Converts to pixels. With too few inliers the motion is unknown. Inliers that cover only a patch of an
/// otherwise plain image are an object before a fixed camera, unless they go on with the camera's last
/// motion.
MATH CameraMotion camera_result(Homography m, const float* verdict, int track_count, TileCensus tiles,
                                GLOBAL const CameraHistory* history, CameraFit fit) {
  CameraMotion result = {shift_by(0.0f, 0.0f), 1.0f, to_whole(verdict[inlier_count]), camera_unknown};
  if (result.inliers < max(fit.projective ? 8 : 3, track_count / 50)) return result;
  result.gain = verdict[inlier_gain] / verdict[inlier_count];

  const int columns = span_of_bits(tiles.inlier_bits & 0xffffU), rows = span_of_bits(tiles.inlier_bits >> 16);
  const int is_patch =
      columns <= 11 && 3 * columns * rows < tiles.allowed && 2 * tiles.tracked < tiles.allowed;
  const float last_x = history->motion.h[2], last_y = history->motion.h[5];
  const int goes_on = history->status == camera_ok &&
                      last_x * last_x + last_y * last_y > 0.1f * fit.tolerance2 &&
                      steadiness(m, history, fit) > 0.5f;
  result.status = is_patch && !goes_on ? camera_fixed : camera_ok;
  if (result.status == camera_fixed) return result;

  const float s = fit.per_pixel;
  const Homography to_unit = {{s, 0.0f, -s * fit.centre_x, 0.0f, s, -s * fit.centre_y, 0.0f, 0.0f, 1.0f}};
  const int is_shift = m.h[0] == 1.0f && m.h[1] == 0.0f && m.h[3] == 0.0f && m.h[4] == 1.0f && m.h[6] == 0.0f;
  result.current_from_previous =
      is_shift ? shift_by(m.h[2] / s, m.h[5] / s) : compose(adjugate(to_unit), compose(m, to_unit));
  return result;
}

// The frames are compared at 32x32 points. That finds the cuts at which a logo or a border keeps its tracks.

enum { check_side = 32, check_points = check_side * check_side };

/// 1 if the point was in view before, and 65536 more if it looked alike.
MATH whole check_point(GLOBAL const uchar* previous, GLOBAL const uchar* current, int width, int height,
                       Homography back, float gain, whole point) {
  const real x = (to_real(point & (check_side - 1)) + 0.5f) * (to_real(width - 1) / to_real(check_side)),
             y = (to_real(point >> 5) + 0.5f) * (to_real(height - 1) / to_real(check_side));
  const SamplePoint at = warp_point(back, x, y);
  const whole seen = was_seen(at, width, height), none = point & 0;
  const real before = gain * sample(previous, width, height, seen ? at.x : x, seen ? at.y : y);
  const real change = fabs(sample(current, width, height, x, y) - fmin(before, splat(255.0f)));
  return seen ? (change < 6.0f + 0.04f * before ? none + 65537 : none + 1) : none;
}

MATH CameraMotion checked_camera(CameraMotion camera, int checks) {
  const CameraMotion unknown = {shift_by(0.0f, 0.0f), 1.0f, camera.inliers, camera_unknown};
  return 3 * (checks >> 16) > (checks & 0xffff) ? camera : unknown;
}

MATH_END
