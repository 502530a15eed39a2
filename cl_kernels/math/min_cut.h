// The minimum cut of a grid, by its convex relaxation. Each pixel's share in the object may lie anywhere from
// 0 to 1, and the outline's length is the total variation of those shares. Thresholding the minimum gives a
// minimum cut (Chan, Esedoglu and Nikolova, 2006). Chambolle and Pock's primal-dual steps reach it with all
// pixels at once: their dual variables are the flows of the maximum-flow problem.
#pragma once

#include "cl_kernels/math/real.h"
#include "cl_kernels/records/segmentation.h"

MATH_BEGIN

/// Steps are taken in batches of this many, each of which looks as many pixels far.
enum { cut_batch = 8 };

/// To the right, and down.
typedef struct {
  real right, down;
} CutFlow;

/// The shares are extrapolated ones. `limit` holds the costs of cutting.
MATH CutFlow next_flow(CutFlow flow, real share, real right_share, real lower_share, CutFlow limit,
                       CutSolving solving) {
  const float step = 0.125f / solving.step;
  flow.right += step * (right_share - share);
  flow.down += step * (lower_share - share);
  if (solving.isotropic) {
    // The lower of the two costs holds for both, except where one is the border's 0.
    const real both = fmin(limit.right, limit.down), radius = both > 0.0f ? both : limit.right + limit.down;
    flow.right = limit.right > 0.0f ? flow.right : limit.right;
    flow.down = limit.down > 0.0f ? flow.down : limit.down;
    const real scale =
        fmin(radius * quick_rsqrt(flow.right * flow.right + flow.down * flow.down + 1e-12f), splat(1.0f));
    flow.right *= scale;
    flow.down *= scale;
  } else {
    flow.right = fmin(fmax(flow.right, -limit.right), limit.right);
    flow.down = fmin(fmax(flow.down, -limit.down), limit.down);
  }
  return flow;
}

MATH real next_share(real share, real gain, CutFlow flow, real left_flow, real upper_flow,
                     CutSolving solving) {
  return clamp(share + solving.step * (gain + flow.right - left_flow + flow.down - upper_flow), 0.0f, 1.0f);
}

/// Where no start is given.
MATH real first_share(real gain) { return clamp(0.5f + 2.0f * gain, 0.0f, 1.0f); }

MATH_END
