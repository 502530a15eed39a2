// Dense inverse search, after Kroeger, Timofte, Dai and Van Gool: patches are aligned one by one, and
// each pixel then takes the flow of those over it that explain it best.
//
// In the paper each patch passes its result to the next, which is serial. Here each patch tries the coarser
// level's flow at points around it instead, so that all can run in parallel.
#pragma once

#include "cl_kernels/math/flow_field.h"

MATH_BEGIN

MATH int patches_along(int pixels) { return (pixels - patch_side + patch_step - 1) / patch_step + 1; }

MATH int patch_origin(int patch, int pixels) { return min(patch * patch_step, pixels - patch_side); }

/// The index of the first (`which` = 0) or second (1) patch that covers a cell, along one axis.
MATH int patch_over(int cell, int which, int patches) { return clamp(cell - 1 + which, 0, patches - 1); }

/// A patch's starting flows, by `number`: the coarser level's at the patch, the previous frame's, and then
/// the coarser level's on ever wider rings of four points.
MATH FlowVector candidate_flow(int number, GLOBAL const float* coarser, FieldLayout coarser_layout,
                               GLOBAL const float* earlier, FieldLayout earlier_layout, int level, int x,
                               int y) {
  x += patch_side / 2;
  y += patch_side / 2;
  if (number == 1) return nearest_flow(earlier, earlier_layout, level, x, y);
  if (number > 1) {
    const int ring = (number - 2) / 4, reach = (number & 1 ? 8 : -8) << ring / 2;
    const int across = ring & 1 ? reach : 0;
    x += number & 2 ? reach : across;
    y += number & 2 ? -across : reach;
  }
  return nearest_flow(coarser, coarser_layout, level, x, y);
}

typedef struct {
  float mean_x, mean_y;  ///< Of the gradient.
  float xx, xy, yy;      ///< The inverse of its covariance.
} PatchTexture;

#define PER_PATCH_PIXEL (1.0f / (patch_side * patch_side))

/// From the sums of gx, gy, gx gx, gx gy and gy gy. Damping keeps a patch without texture in place.
MATH PatchTexture patch_texture(const float* sums) {
  const float x = sums[0] * PER_PATCH_PIXEL, y = sums[1] * PER_PATCH_PIXEL;
  const float xx = sums[2] * PER_PATCH_PIXEL - x * x, yy = sums[4] * PER_PATCH_PIXEL - y * y;
  const float xy = sums[3] * PER_PATCH_PIXEL - x * y;
  const float damping = 0.25f + 0.02f * (xx + yy);
  const float scale = 1.0f / ((xx + damping) * (yy + damping) - xy * xy);
  const PatchTexture texture = {x, y, (yy + damping) * scale, -xy * scale, (xx + damping) * scale};
  return texture;
}

typedef struct {
  PatchFlow flow;
  FlowVector next;  ///< After a Gauss-Newton step.
} PatchMatch;

/// From the sums of d, d d, d gx and d gy, where d is the second image minus the first.
MATH PatchMatch patch_match(PatchTexture texture, FlowVector at, const float* sums) {
  const float offset = sums[0] * PER_PATCH_PIXEL;
  const float x = sums[2] * PER_PATCH_PIXEL - offset * texture.mean_x;
  const float y = sums[3] * PER_PATCH_PIXEL - offset * texture.mean_y;
  const PatchMatch match = {{at.u, at.v, offset, fmax(sums[1] * PER_PATCH_PIXEL - offset * offset, 0.0f)},
                            {at.u - clamp(texture.xx * x + texture.xy * y, -2.0f, 2.0f),
                             at.v - clamp(texture.xy * x + texture.yy * y, -2.0f, 2.0f)}};
  return match;
}

MATH int differs(PatchFlow flow, FlowVector other, float by) {
  return fabs(flow.u - other.u) + fabs(flow.v - other.v) > by;
}

MATH int is_worth_trying(PatchFlow best, FlowVector candidate) { return differs(best, candidate, 0.5f); }

MATH int has_converged(PatchMatch match) { return !differs(match.flow, match.next, 0.02f); }

/// A candidate must win by a margin, or noise would decide wherever the image is flat.
MATH int is_better_start(PatchFlow candidate, PatchFlow best) {
  return candidate.cost < 0.8f * best.cost - 0.2f;
}

/// A patch that has mostly left the image cannot be compared, and keeps the flow of its surroundings.
MATH int is_out_of_image(PatchFlow flow, int x, int y, int width, int height) {
  const float centre_x = to_real(x + patch_side / 2) + flow.u,
              centre_y = to_real(y + patch_side / 2) + flow.v;
  return centre_x < 0.0f || centre_y < 0.0f || centre_x > to_real(width) || centre_y > to_real(height);
}

/// A shift as whole pixels and a fraction. It is clamped to 32768, which exceeds any allowed image.
typedef struct {
  int pixels;
  float fraction;
} SplitShift;

MATH SplitShift split_shift(float shift) {
  const float bounded = clamp(shift, -32768.0f, 32768.0f), below = floor(bounded);
  const SplitShift split = {to_whole(below), bounded - below};
  return split;
}

typedef struct {
  real u, v, weight;
} FlowVotes;

MATH FlowVotes with_vote(FlowVotes votes, PatchFlow patch, real difference) {
  const real left = difference - patch.offset;
  const real weight = quick_recip(1.0f + left * left + 0.1f * patch.cost);
  votes.u += weight * patch.u;
  votes.v += weight * patch.v;
  votes.weight += weight;
  return votes;
}

MATH_END
