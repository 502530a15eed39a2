// Finds where seeds lie in the other frame. A pixel's feature is a word with four bytes of 0 to 31: its
// gradient's strength in four directions, over that of its surroundings, so light does not change it. A
// seed's patch is 4x4 such features, and two patches differ by the sum of their bytes' absolute differences.
#pragma once

#include "cl_kernels/math/fit_affine.h"
#include "cl_kernels/math/flow_field.h"
#include "cl_kernels/math/packed.h"
#include "cl_kernels/math/patch_lanes.h"
#include "cl_kernels/records/seeds.h"

MATH_BEGIN

/// Sobel's gradient along x, in grey levels a pixel, from a 3x3 neighbourhood; with `turn`, along y.
MATH real sobel_slope(const real* around, int turn) {
  return 0.125f *
         (turn ? (around[6] + 2.0f * around[7] + around[8]) - (around[0] + 2.0f * around[1] + around[2])
               : (around[2] + 2.0f * around[5] + around[8]) - (around[0] + 2.0f * around[3] + around[6]));
}

/// From the gradients of a 3x3 neighbourhood, and the sum of |gx| + |gy| over 5x5.
MATH whole pixel_feature(const real* gx, const real* gy, real energy) {
  const real zero = splat(0.0f), scale = 350.0f * quick_recip(1.0f + energy * (1.0f / 25));
  real sums[4] = {zero, zero, zero, zero};
  UNROLL for (int i = 0; i < 9; ++i) {
    const float weight = (i % 3 == 1 ? 0.75f : 0.125f) * (i / 3 == 1 ? 0.75f : 0.125f);
    sums[0] += weight * fmax(gx[i], zero);
    sums[1] += weight * fmax(-gx[i], zero);
    sums[2] += weight * fmax(gy[i], zero);
    sums[3] += weight * fmax(-gy[i], zero);
  }
  whole feature = to_whole(zero);
  UNROLL for (int i = 0; i < 4; ++i) feature |=
      to_whole(fmin(quick_sqrt(sums[i] * scale) + 0.5f, splat(31.0f))) << 8 * i;
  return feature;
}

MATH int feature_pitch(int width) { return width + 2 * feature_margin; }

/// Where the first pixel of frame 0 or 1 lies among the features of a level of this size.
MATH int feature_origin(int width, int height, int frame) {
  return (frame * (height + 2 * feature_margin) + feature_margin) * feature_pitch(width) + feature_margin;
}

// On the coarsest level, a seed is tried at every place within reach, with a patch of 5x5 pixels.

MATH int tight_offset(int sample) { return sample < 2 ? sample - 2 : sample - 1; }

/// The lowest key wins. Of places that match alike, that is the nearest.
MATH whole place_key(whole cost, whole dx, int dy, ScanReach reach) {
  const whole place = (dy + reach.y) * (2 * reach.x + 1) + dx + reach.x;
  return (4 * cost + absolute(dx) + absolute(dy)) << 12 | place;
}

MATH SeedMatch match_of_key(int key, ScanReach reach) {
  const int side = 2 * reach.x + 1;
  const float u = to_real((key & 4095) % side - reach.x), v = to_real((key & 4095) / side - reach.y);
  const SeedMatch match = {{{u, 0.0f, 0.0f}, {v, 0.0f, 0.0f}}, u, v};
  return match;
}

// On the other levels it tries the flow of seeds around it, with a patch of 7x7 pixels that is warped by that
// flow's slopes, and then walks downhill.

typedef struct {
  whole at[patch_vectors];  ///< From the patch's centre.
#ifdef MAREY_LANES
  bool is_square;  ///< The warp has moved no sample.
#endif
} PatchOffsets;

MATH int nearest_whole(float x) { return to_whole(floor(clamp(x, -32768.0f, 32768.0f) + 0.5f)); }

MATH PatchOffsets patch_offsets(AffineModel flow, int pitch) {
  PatchOffsets offsets;
  UNROLL for (int i = 0; i < patch_vectors; ++i) {
    const real x = to_real(2 * (patch_samples(i) & 3) - 3), y = to_real(2 * (patch_samples(i) >> 2) - 3);
    offsets.at[i] = (to_whole(y + flow.v.x * x + flow.v.y * y + 16.5f) - 16) * pitch +
                    to_whole(x + flow.u.x * x + flow.u.y * y + 16.5f) - 16;
#ifdef MAREY_LANES
    offsets.is_square =
        (i == 0 || offsets.is_square) && !any_lane(offsets.at[i] != to_whole(y) * pitch + to_whole(x));
#endif
  }
  return offsets;
}

/// Samples of the patch around `centre`, if it is not warped.
MATH word square_patch(GLOBAL const int* centre, int pitch, int vector) {
#ifdef MAREY_LANES
  const int* first = centre + (vector * lanes / 2 - 3) * pitch - 3;
#if MAREY_LANES == 4
  const auto left = load_as<whole>(first), right = load_as<whole>(first + 4);
#elif MAREY_LANES == 8
  const auto left = load_as<whole>(first), right = load_as<whole>(first + 2 * pitch);
#else
  const auto two_rows = [&](const int* row) {
    return whole(_mm512_maskz_inserti64x4(0xff, _mm512_castsi256_si512(load_as<__m256i>(row)),
                                          load_as<__m256i>(row + 2 * pitch), 1));
  };
  const whole left = two_rows(first), right = two_rows(first + 4 * pitch);
#endif
  return [&]<int... I>(std::integer_sequence<int, I...>) {
    return word(__builtin_shufflevector(left, right, (2 * I)...));
  }(std::make_integer_sequence<int, lanes>{});
#else
  return centre[(2 * (vector >> 2) - 3) * pitch + 2 * (vector & 3) - 3];
#endif
}

MATH word warped_patch(GLOBAL const int* centre, __attribute__((unused)) int pitch,
                       const PatchOffsets* offsets, int vector) {
#ifdef MAREY_LANES
  if (offsets->is_square) return square_patch(centre, pitch, vector);
#endif
  whole at = offsets->at[vector];
  SETTLE(at);
  return (word)gather_whole(centre, at);
}

/// Far outside the image, a patch has the same samples as in the margin.
MATH int patch_cost(const word* own, GLOBAL const int* other, SeedGrid grid, const PatchOffsets* offsets,
                    int x, int y) {
  const int reach = feature_margin / 2;
  GLOBAL const int* centre = other + clamp(y, -reach, grid.height + reach - 2) * feature_pitch(grid.width) +
                             clamp(x, -reach, grid.width + reach - 2);
  word halves[2] = {own[0] & 0, own[0] & 0};
  UNROLL for (int i = 0; i < patch_vectors; ++i) {
    halves[i / 8] =
        with_differences(halves[i / 8], own[i], warped_patch(centre, feature_pitch(grid.width), offsets, i));
    SETTLE(halves[i / 8]);
  }
  return sum_of_lanes(total_of(halves[0]) + total_of(halves[1]));
}

/// What the search before this one found, on the same level or on the next coarser.
typedef struct {
  GLOBAL const SeedMatch* matches;
  GLOBAL const AffineModel* models;
  SeedGrid grid;
} EarlierSeeds;

enum { seed_candidates = 15, hint_candidate = 2, downhill_steps = 3 };

/// Starting flows at pixel (x, y) of `level`, by `number`: the nearest earlier seed's model, its own match,
/// one that is left for the hint, and then the models on three ever wider rings of four seeds.
MATH AffineModel seed_candidate(int number, EarlierSeeds earlier, int frame, int level, int x, int y) {
  const SeedGrid grid = earlier.grid;
  const int scale = 1 << (grid.level - level), spacing = grid.spacing * scale;
  int column = (x + spacing / 2) / spacing, row = (y + spacing / 2) / spacing;
  if (number > hint_candidate) {
    const int ring = (number - 3) / 4, reach = (number & 1 ? 2 : -2) * (1 << ring),
              across = ring & 1 ? reach : 0;
    column += number & 2 ? reach : across;
    row += number & 2 ? -across : reach;
  }
  column = clamp(column, 0, grid.columns - 1);
  row = clamp(row, 0, grid.rows - 1);
  const int seed = (frame * grid.rows + row) * grid.columns + column;
  AffineModel flow = earlier.models[seed];
  if (number == 1) {
    flow.u.value = earlier.matches[seed].flow.u.value;
    flow.v.value = earlier.matches[seed].flow.v.value;
  }
  flow.u.value *= to_real(scale);
  flow.v.value *= to_real(scale);
  flow = moved_model(flow, to_real(x - column * spacing), to_real(y - row * spacing));

  // Patches survive this much warping. The ground shears most, under a camera that moves sideways.
  flow.u.x = clamp(flow.u.x, -0.5f, 0.5f);
  flow.u.y = clamp(flow.u.y, -1.0f, 1.0f);
  flow.v.x = clamp(flow.v.x, -0.5f, 0.5f);
  flow.v.y = clamp(flow.v.y, -0.5f, 0.5f);
  return flow;
}

/// Where two lines of opposite slope through three costs meet, but not below a cost of 0.
MATH float subpixel_step(int before, int cost, int after) {
  const float per_slope = 1.0f / to_real(max(max(before, after) - cost, 1)),
              most = fmin(to_real(cost) * per_slope, 0.5f);
  return clamp(0.5f * to_real(before - after) * per_slope, -most, most);
}

/// `frame` is 0 for a seed of the first frame, and 1 for one of the second, for which `hint` is reversed.
MATH SeedMatch search_seed(GLOBAL const int* features, SeedGrid grid, int frame, int x, int y,
                           EarlierSeeds earlier, FlowVector hint) {
  GLOBAL const int* other = features + feature_origin(grid.width, grid.height, 1 - frame);
  const int pitch = feature_pitch(grid.width);
  const AffineModel still = {{0.0f, 0.0f, 0.0f}, {0.0f, 0.0f, 0.0f}};
  PatchOffsets offsets;
  word own[patch_vectors];
  UNROLL for (int i = 0; i < patch_vectors; ++i) own[i] =
      square_patch(features + feature_origin(grid.width, grid.height, frame) + y * pitch + x, pitch, i);

  SeedMatch match = {still, 0.0f, 0.0f};
  int u = 0, v = 0, best = 0;
  for (int number = 0; number < seed_candidates; ++number) {
    SETTLE(x);
    SETTLE(y);
    AffineModel flow = seed_candidate(number, earlier, frame, grid.level, x, y);
    if (number == hint_candidate) {
      flow.u.value = frame ? -hint.u : hint.u;
      flow.v.value = frame ? -hint.v : hint.v;
    }
    const int tried_u = nearest_whole(flow.u.value), tried_v = nearest_whole(flow.v.value);
    if (number > 0 && tried_u == u && tried_v == v) continue;
    offsets = patch_offsets(flow, pitch);
    const int cost = patch_cost(own, other, grid, &offsets, x + tried_u, y + tried_v);
    if (number > 0 && cost >= best) continue;
    match.flow = flow;
    best = cost;
    u = tried_u;
    v = tried_v;
  }

  offsets = patch_offsets(match.flow, pitch);
  int left = 0, right = 0, upper = 0, lower = 0;
  for (int step = 1;; ++step) {
    int lowest = best, way = 4;
    ROLLED_IF_LEAN for (int i = 0; i < 9; ++i) {
      if (i == 4) continue;
      const int cost = patch_cost(own, other, grid, &offsets, x + u + i % 3 - 1, y + v + i / 3 - 1);
      upper = i == 1 ? cost : upper;
      left = i == 3 ? cost : left;
      right = i == 5 ? cost : right;
      lower = i == 7 ? cost : lower;
      way = cost < lowest ? i : way;
      lowest = min(lowest, cost);
    }
    if (way == 4 || step == downhill_steps) break;
    best = lowest;
    u += way % 3 - 1;
    v += way / 3 - 1;
  }
  match.flow.u.value = to_real(u) + subpixel_step(left, best, right);
  match.flow.v.value = to_real(v) + subpixel_step(upper, best, lower);
  SETTLE(x);
  SETTLE(y);
  const AffineModel expected = seed_candidate(0, earlier, frame, grid.level, x, y);
  match.expected_u = expected.u.value;
  match.expected_v = expected.v.value;
  return match;
}

/// The flow at a pixel of the grid's level, from the nearest seed's model.
MATH FlowVector flow_of_seeds(GLOBAL const AffineModel* models, SeedGrid grid, int x, int y) {
  const int column = min((x + grid.spacing / 2) / grid.spacing, grid.columns - 1),
            row = min((y + grid.spacing / 2) / grid.spacing, grid.rows - 1);
  const AffineModel model = moved_model(models[row * grid.columns + column],
                                        to_real(x - column * grid.spacing), to_real(y - row * grid.spacing));
  const float longest = to_real(grid.width + grid.height);
  const FlowVector flow = {clamp(model.u.value, -longest, longest), clamp(model.v.value, -longest, longest)};
  return flow;
}

MATH_END
