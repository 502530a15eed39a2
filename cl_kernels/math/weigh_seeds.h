// How far each seed's match is trusted, and how far its flow may spread. Seeds that are hidden in the other
// frame get no weight, and so take their flow from the surface that they lie on.
#pragma once

#include "cl_kernels/math/fit_affine.h"
#include "cl_kernels/records/seeds.h"

MATH_BEGIN

enum { seed_reach = 2 };

/// From 1 where the other frame's seeds lead back to this one, to 0 where they miss it by over a pixel.
MATH float seed_consistency(GLOBAL const SeedMatch* matches, SeedGrid grid, int frame, int column, int row) {
  const AffineModel flow = matches[(frame * grid.rows + row) * grid.columns + column].flow;
  const float x = to_real(column * grid.spacing) + flow.u.value,
              y = to_real(row * grid.spacing) + flow.v.value;
  if (x < 0.0f || y < 0.0f || x > to_real(grid.width - 1) || y > to_real(grid.height - 1)) return 0.0f;
  const float per_spacing = 1.0f / to_real(grid.spacing);
  const int i = min(to_whole(x * per_spacing + 0.5f), grid.columns - 1),
            j = min(to_whole(y * per_spacing + 0.5f), grid.rows - 1);
  const AffineModel back = moved_model(matches[((1 - frame) * grid.rows + j) * grid.columns + i].flow,
                                       x - to_real(i * grid.spacing), y - to_real(j * grid.spacing));
  const float u = flow.u.value + back.u.value, v = flow.v.value + back.v.value;
  const float missed = fmin(u * u + v * v, 1e3f), root = 1.0f / (1.0f + missed * missed);
  return root * root;
}

/// A seed's flow and its slopes over one grid step, in the lanes of vectors on the host.
typedef struct {
  real u, v, ux, uy, vx, vy;
} SeedSlopes;

/// The square of the distance between a seed's prediction for one (i, j) steps away and that one's flow.
MATH real seed_misfit2(SeedSlopes own, int i, int j, real u, real v) {
  const real du = own.u + own.ux * to_real(i) + own.uy * to_real(j) - u,
             dv = own.v + own.vx * to_real(i) + own.vy * to_real(j) - v;
  return du * du + dv * dv;
}

/// What a neighbour adds to a seed's support: its consistency, if it moves with the seed.
MATH real seed_support(SeedSlopes own, int i, int j, real u, real v, real consistency) {
  const real root =
      quick_recip(1.0f + seed_misfit2(own, i, j, u, v) * (1.0f / (1.0f + 0.3f * to_real(i * i + j * j))));
  return consistency * root * root;
}

/// A chance match may be consistent, but its neighbours do not share it.
MATH real seed_weight(real consistency, real support) {
  const real share = support * (1.0f / ((2 * seed_reach + 1) * (2 * seed_reach + 1)));
  return fmax(consistency * share * share - 0.003f, splat(0.0f));
}

/// Flow spreads over about 12 seeds, but not across the image's edges, nor between consistent seeds that move
/// differently. `edges` is the sum of the grey steps between the two.
MATH real seed_link(real edges, real misfit2, real consistency, real other_consistency) {
  const real both = fmin(consistency, other_consistency);
  const real apart = 0.5f * fmax(quick_sqrt(misfit2) - 0.75f, splat(0.0f));
  return link_strength(1.0f / 12 + fmin(edges * (1.0f / 9), splat(5.0f)) +
                       both * quick_recip(both + 0.1f) * apart);
}

/// Far from all trusted seeds, the expected flow stands.
MATH SampleSums seed_sample(SeedMatch match, float weight) {
  const float least = 1e-12f;
  SampleSums sums = no_samples();
  sums.weight.value = weight + least;
  sums.u.value = weight * match.flow.u.value + least * match.expected_u;
  sums.v.value = weight * match.flow.v.value + least * match.expected_v;
  return sums;
}

/// The sum of the grey steps over the `count` pixels before `at`, which lie `stride` apart.
MATH float edges_before(GLOBAL const uchar* at, int stride, int count) {
  int sum = 0;
  for (int i = 0; i < count; ++i, at -= stride) sum += max(at[0] - at[-stride], at[-stride] - at[0]);
  return to_real(sum);
}

MATH_END
