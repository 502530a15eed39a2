// A keypoint's surroundings, resampled on a square grid at its own scale. So every keypoint takes the same
// work, and the weights of the samples are constants.
#pragma once

#include "cl_kernels/math/direction.h"
#include "cl_kernels/math/scale_space.h"

#define FULL_TURN 6.28318531f

MATH_BEGIN

typedef struct {
  GLOBAL const float* pixels;
  int pitch;
  float last_x, last_y;
  float x, y;                ///< The position of the first sample.
  float across_x, across_y;  ///< From one sample of a row to the next.
} Patch;

/// `spacing` is in units of the keypoint's scale.
MATH Patch patch_around(GLOBAL const float* space, ScaleSpaceLayout layout, Keypoint keypoint, int side,
                        float spacing) {
  const Octave octave = octave_of(layout, keypoint.level / octave_levels);
  const float per_step = 1.0f / octave.step, reach = 0.5f * to_real(side - 1);
  Patch patch;
  patch.pixels = space + level_offset(octave, keypoint.level % octave_levels);
  patch.pitch = octave.pitch;
  patch.last_x = to_real(octave.width - 1);
  patch.last_y = to_real(octave.height - 1);
  patch.across_x = spacing * keypoint.scale * per_step * cos(keypoint.angle);
  patch.across_y = spacing * keypoint.scale * per_step * sin(keypoint.angle);
  patch.x = (keypoint.x - octave.origin_x) * per_step - reach * (patch.across_x - patch.across_y);
  patch.y = (keypoint.y - octave.origin_y) * per_step - reach * (patch.across_y + patch.across_x);
  return patch;
}

/// A bilinear sample. Outside the image it is 1000, which makes `polar_gradient` return a magnitude of 0.
MATH real patch_sample(Patch patch, real column, real row) {
  const real x = patch.x + column * patch.across_x - row * patch.across_y;
  const real y = patch.y + column * patch.across_y + row * patch.across_x;
  const whole left = to_whole(clamp(x, 0.0f, patch.last_x - 1.0f));
  const whole top = to_whole(clamp(y, 0.0f, patch.last_y - 1.0f));
  const whole at = top * patch.pitch + left;
  const real fx = x - to_real(left), fy = y - to_real(top);
  real a, b, c, d;
  gather_pair(patch.pixels, at, &a, &b);
  gather_pair(patch.pixels + patch.pitch, at, &c, &d);
  const real upper = a + fx * (b - a), lower = c + fx * (d - c);
  const whole is_inside = (fmin(fx, fy) >= 0.0f) & (fmax(fx, fy) <= 1.0f);
  return is_inside ? upper + fy * (lower - upper) : splat(1000.0f);
}

typedef struct {
  real size;
  real turn;  ///< The direction in turns, from 0 to 1, from x towards y.
} PolarGradient;

MATH PolarGradient polar_gradient(real left, real right, real above, real below) {
  const real x = right - left, y = below - above;
  const PolarGradient gradient = {
      left + right + above + below < 100.0f ? quick_sqrt(x * x + y * y) : splat(0.0f),
      direction_in_turns(x, y)};
  return gradient;
}

/// The linear interpolation weight of `bin` for a position in a circular histogram of `count` bins.
MATH real share_of_bin(real place, float bin, float count) {
  const real apart = fabs(place - bin);
  return fmax(1.0f - fmin(apart, count - apart), splat(0.0f));
}

/// A Gaussian about the middle of a patch's row or column.
MATH float patch_weight(int sample, int side, float sigma) {
  const float apart = (to_real(sample) - 0.5f * to_real(side - 1)) / sigma;
  return exp(-0.5f * apart * apart);
}

// Orientations.

enum { orientation_side = 16, orientation_bins = 36 };
#define ORIENTATION_SPACING 0.65f
#define ORIENTATION_SIGMA (1.5f / ORIENTATION_SPACING)

/// The peaks of an orientation histogram that reach 80% of the highest one.
MATH Orientations orientations_of(const float* histogram) {
  float smooth[orientation_bins], highest = 0.0f;
  UNROLL for (int i = 0; i < orientation_bins; ++i) {
#define BIN(bins, offset) bins[(i + (offset) + orientation_bins) % orientation_bins]
    smooth[i] = (BIN(histogram, -2) + BIN(histogram, 2)) + 4.0f * (BIN(histogram, -1) + BIN(histogram, 1)) +
                6.0f * histogram[i];
    highest = fmax(highest, smooth[i]);
  }
  Orientations found = {0, {0.0f, 0.0f, 0.0f, 0.0f}};
  UNROLL for (int i = 0; i < orientation_bins; ++i) {
    const float before = BIN(smooth, -1), own = smooth[i], after = BIN(smooth, 1);
#undef BIN
    if (own <= before || own < after || own < 0.8f * highest || found.count == max_orientations) continue;
    const float bin = to_real(i) + 0.5f * (before - after) / ((before - own) + (after - own));
    const float angle =
        (bin < 0.0f ? bin + to_real(orientation_bins) : bin) * (FULL_TURN / to_real(orientation_bins));
    UNROLL for (int k = 0; k < max_orientations; ++k) found.angles[k] =
        k == found.count ? angle : found.angles[k];
    ++found.count;
  }
  return found;
}

/// Two extrema may have been refined to one keypoint.
MATH int repeats_keypoint(GLOBAL const Keypoint* sorted, int i) {
  return i > 0 && sorted[i].x == sorted[i - 1].x && sorted[i].y == sorted[i - 1].y &&
         sorted[i].scale == sorted[i - 1].scale;
}

// Descriptors. A cell is three scales wide, and pools the samples up to its neighbours' centres.

enum { cell_samples = 6, descriptor_side = 5 * cell_samples + 2 };
#define DESCRIPTOR_SPACING (3.0f / to_real(cell_samples))
#define DESCRIPTOR_SIGMA (2.0f * to_real(cell_samples))

/// A sample's weight in a cell. `sample` is counted from the patch's sample `1 + cell * cell_samples`.
MATH float share_of_cell(int sample) {
  return 1.0f - fabs(to_real(sample - cell_samples) + 0.5f) / to_real(cell_samples);
}

/// The direction in bins. Descriptors count directions the other way round: from x towards -y.
MATH real descriptor_direction(PolarGradient gradient) { return 8.0f - 8.0f * gradient.turn; }

/// Caps a bin at 0.2 of the descriptor's length, so that one strong edge does not outweigh the rest.
MATH real capped_bin(real bin, float sum_of_squares) { return fmin(bin, splat(0.2f * sqrt(sum_of_squares))); }

/// With `is_rooted` this is RootSIFT (Arandjelovic and Zisserman, 2012): the square roots of the
/// L1-normalised bins. Both kinds are scaled to length 512.
MATH whole descriptor_byte(real bin, float sum, float sum_of_squares, int is_rooted) {
  const real unit =
      is_rooted ? quick_sqrt(bin * (1.0f / (sum + 1e-20f))) : bin * (1.0f / (sqrt(sum_of_squares) + 1e-20f));
  return to_whole(fmin(512.0f * unit + 0.5f, splat(255.0f)));
}

MATH_END
