// Colour histograms of an object and its background, and the terms of a cut that follow from them.
#pragma once

#include "cl_kernels/math/pixels.h"
#include "cl_kernels/records/segmentation.h"

MATH_BEGIN

/// 16 steps that are finest near grey, where most colours lie.
MATH whole chroma_step(whole difference) {
  const real d = to_real(difference);
  return to_whole(clamp(8.03f + 9.0f * d / (fabs(d) + 96.0f), 0.0f, 15.0f));
}

/// 16 levels of brightness and of two colour differences, or 32 of grey.
MATH whole colour_bin(whole pixel, int channels) {
  if (channels == 1) return (pixel & 255) >> 3;
  const whole blue = pixel & 255, red = pixel >> 16 & 255, sum = blue + 2 * (pixel >> 8 & 255) + red;
  return sum >> 6 | chroma_step(4 * blue - sum) << 4 | chroma_step(4 * red - sum) << 8;
}

MATH int bins_in_use(int channels) { return channels == 1 ? 32 : colour_bins; }

MATH whole colour_sample(whole sample, int side, int width, int height) {
  const real per_side = splat(1.0f / to_real(side)),
             row = to_real(to_whole((to_real(sample) + 0.5f) * per_side));
  const real column = to_real(sample) - row * to_real(side);
  return to_whole((row + 0.5f) * per_side * to_real(height)) * width +
         to_whole((column + 0.5f) * per_side * to_real(width));
}

/// A sample has three votes, unless it is unknown. Those for the object are in the lower half of the word,
/// and the rest in the upper.
MATH whole label_votes(whole label) {
  return label == (int)hint_unknown ? label & 0 : label >> 6 | (3 - (label >> 6)) << 16;
}

/// A colour that neither has shown gets even odds.
MATH float log_odds_of(float object, float background, float all_object, float all_background, float limit) {
  return clamp(log((object / (all_object + 1e-3f) + 1e-4f) / (background / (all_background + 1e-3f) + 1e-4f)),
               -limit, limit);
}

/// What a pixel gains by being the object's.
MATH real cut_gain(whole pixel, int channels, real prior, GLOBAL const ColourModel* model, CutEnergy energy) {
  real nearer = splat(0.0f);
  float apart2 = 1.0f;
  UNROLL for (int c = 0; c < channels; ++c) {
    const float apart = model->means[0][c] - model->means[1][c];
    nearer += apart * (2.0f * channel_of(pixel, c) - model->means[0][c] - model->means[1][c]);
    apart2 += apart * apart;
  }
  return prior + energy.by_odds * gather(model->log_odds, colour_bin(pixel, channels)) +
         nearer * (energy.by_means / apart2);
}

/// The cost of cutting between two neighbours.
MATH real cut_cost(whole pixel, whole other, int channels, CutEnergy energy) {
  real step2 = splat(0.0f);
  UNROLL for (int c = 0; c < channels; ++c) {
    const real step = channel_of(pixel, c) - channel_of(other, c);
    step2 += step * step;
  }
  const real root =
      quick_recip(1.0f + step2 * (1.0f / (to_real(channels) * energy.edge_grey * energy.edge_grey)));
  return energy.length * (energy.at_edges + (1.0f - energy.at_edges) * root * root);
}

MATH_END
