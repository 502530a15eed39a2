// Corner scores. They use only exact sums, products and differences, so that with contraction off the
// host and every device get the same bits, and select the same corners.
#pragma once

#include "cl_kernels/math/real.h"
#include "cl_kernels/records/motion.h"

MATH_BEGIN

/// Sobel, the 3x3 sum and the comparison with neighbours each reach one pixel further.
enum { score_margin = 2, corner_margin = 3 };

/// Newton's iteration gives the same bits everywhere. A device's own square root need not be correctly
/// rounded.
MATH real exact_sqrt(real x) {
  real inverse = real_of_bits(0x5f3759dfU - (bits_of(x) >> 1));
  UNROLL for (int i = 0; i < 3; ++i) inverse = inverse * (1.5f - 0.5f * x * inverse * inverse);
  return x * inverse;
}

/// The Harris or Shi-Tomasi score from the 3x3 sums of products of Sobel gradients, scaled as in OpenCV. The
/// two lowest bits are cleared, because the device stores a position in them.
MATH real corner_score(real xx, real xy, real yy, int harris) {
  const float scale = 1.0f / (3060.0f * 3060.0f);
  const real trace = xx + yy;
  real score;
  if (harris) {
    score = (xx * yy - xy * xy - 0.04f * trace * trace) * (scale * scale);
  } else {
    // On a straight edge the true score is 0. The factor cancels the rounding error of the trace.
    score = (trace * 0.999999f - exact_sqrt((xx - yy) * (xx - yy) + 4.0f * xy * xy)) * (0.5f * scale);
  }
  return real_of_bits(bits_of(fmax(score, splat(0.0f))) & ~3U);
}

/// Of equal neighbours only the first in reading order is a peak, so no two peaks touch.
MATH whole is_peak(real score, real best_before, real best_after) {
  return (score > best_before) & (score >= best_after);
}

/// Moves a corner to the point that the edges around it run through (Foerstner's operator).
MATH Corner refined_corner(Corner corner, GLOBAL const uchar* image, int width, int height) {
  const int reach = 5;
  const int cx = to_whole(corner.x);
  const int cy = to_whole(corner.y);
  float ox = 0.0f;
  float oy = 0.0f;
  for (int iteration = 0; iteration < 4; ++iteration) {
    float xx = 0.0f, xy = 0.0f, yy = 0.0f, bx = 0.0f, by = 0.0f;
    for (int y = max(cy - reach, 1); y <= min(cy + reach, height - 2); ++y) {
      for (int x = max(cx - reach, 1); x <= min(cx + reach, width - 2); ++x) {
        const int at = y * width + x;
        const float gx = to_real(image[at + 1] - image[at - 1]);
        const float gy = to_real(image[at + width] - image[at - width]);
        const float px = to_real(x - cx) - ox;
        const float py = to_real(y - cy) - oy;
        const float fade = fmax(1.0f - (px * px + py * py) / to_real(reach * reach), 0.0f);
        const float along = fade * (gx * px + gy * py);
        xx += fade * gx * gx;
        xy += fade * gx * gy;
        yy += fade * gy * gy;
        bx += along * gx;
        by += along * gy;
      }
    }
    const float determinant = xx * yy - xy * xy;
    if (!(determinant > 1e-4f * xx * yy)) return corner;
    ox += (yy * bx - xy * by) / determinant;
    oy += (xx * by - xy * bx) / determinant;
  }
  // Edges that meet further off belong to another corner.
  if (ox * ox + oy * oy < 2.5f * 2.5f) {
    corner.x += ox;
    corner.y += oy;
  }
  return corner;
}

MATH_END
